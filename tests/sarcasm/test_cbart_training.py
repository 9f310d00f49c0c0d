import json
from random import Random

import pytest
import torch
from pydantic import ValidationError
from safetensors.torch import load_file, save_file

from tiny_bart import make_bart
from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.settings import ModelSettings
from wisecrack.models.steps import checkpoint
from wisecrack.sarcasm.cbart import training
from wisecrack.sarcasm.cbart.corpus import read_corpus
from wisecrack.sarcasm.cbart.examples import EditExample, EditExamples
from wisecrack.sarcasm.cbart.model import IGNORED, load_base, load_cbart
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.sarcasm.cbart.steps import cbart, corpus
from wisecrack.sarcasm.cbart.vocabulary import CbartVocabulary
from wisecrack.sarcasm.cbart.writer import CbartWriter, is_cbart
from wisecrack.training import checkpoints

THINGS = ["dog", "cat", "bird", "fish", "horse", "man", "woman"]
LINES = [
    "the {} sits on a big boat with my {} in rain.".format(*Random(n).sample(THINGS, 2)) for n in range(22)
]


def recipe(**changes):
    quick = {"epochs": 0.4, "batch_size": 20, "learning_rate": 0.01}
    return CbartTraining(base="bart", corpus="corpus.txt", **quick | changes)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return Checkpoint("bart", "revision", str(make_bart(tmp_path_factory.mktemp("bart"))))


@pytest.fixture(scope="module")
def vocabulary(base):
    return CbartVocabulary(base)


@pytest.fixture
def text(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(LINES))
    return tmp_path / "corpus.txt"


def test_the_steps_train_a_model_once_and_it_writes(base, text, tmp_path, monkeypatch):
    files = {name: str(tmp_path / f"{name}.parquet") for name in ("base", "corpus", "cbart", "loss")}

    def job(step):
        return Job(step, {}, "", tmp_path / "cache", files, {"table": files[step], "loss": files["loss"]})

    checkpoint(job("base"), ModelSettings(source=base.path, precision="float32"), None)
    corpus(job("corpus"), str(text))
    cbart(job("cbart"), "mine", recipe(epochs=5), 0)
    table, curve = (read_artifact(tmp_path / f"{name}.parquet") for name in ("cbart", "loss"))
    assert table.schema == read_artifact(tmp_path / "base.parquet").schema

    first, *_, last = curve.filter(split="dev").rows(named=True)
    assert (first["step"], last["step"], len(curve.filter(split="train"))) == (0, 50, 50)
    assert last["mask_loss"] < first["mask_loss"] / 2
    assert last["label_accuracy"] > last["keep_share"]
    trained = Checkpoint(*table.select("name", "revision", "path").row(0))
    assert (trained.name, is_cbart(trained)) == ("mine", True)
    assert "big boat" in CbartWriter(trained).write([["dog", "big boat"]], 1, 0)[0][0]

    monkeypatch.setattr(training, "train", lambda *_: pytest.fail("trained again"))
    corpus(job("corpus"), str(text.rename(tmp_path / "moved.txt")))
    cbart(job("cbart"), "mine", recipe(epochs=5).model_copy(update={"corpus": "moved.txt"}), 0)
    assert read_artifact(tmp_path / "cbart.parquet").equals(table)


def test_a_stopped_run_carries_on_to_the_same_weights(base, text, tmp_path, monkeypatch):
    def train(name):
        training.train(base, text, recipe(epochs=0.7), 0, "float32", tmp_path / name)
        curve = json.loads((tmp_path / name / "curve.json").read_text())
        return curve, (tmp_path / name / "model" / "model.safetensors").read_bytes()

    def stop_after_step_3(trainer, *arguments):
        steps.append(trainer.state.global_step)
        if steps == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    whole, steps, step = train("whole"), [], training.Trainer.training_step
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(training.Trainer, "training_step", stop_after_step_3)
    with pytest.raises(KeyboardInterrupt):
        train("stopped")
    assert not (tmp_path / "stopped" / "model").exists()
    assert train("stopped") == whole
    assert steps == [0, 1, 2, 3, 3, 4, 5, 6]
    assert [point["step"] for point in whole[0] if point["split"] == "dev"] == [0, 2, 4, 6, 7]


def test_the_model_with_the_lowest_dev_loss_is_kept(base, vocabulary, text, tmp_path):
    unstable = recipe(epochs=0.5, head_learning_rate=3)
    training.train(base, text, unstable, 0, "float32", tmp_path)
    curve = json.loads((tmp_path / "curve.json").read_text())
    losses = [point["loss"] for point in curve if point["split"] == "dev" and point["step"]]
    assert min(losses) < losses[-1]
    dev = EditExamples(read_corpus(text, vocabulary, 10**6, 10**5)[1], vocabulary.ordinary, 0)
    model = load_cbart(Checkpoint("best", "", str(tmp_path / "model")), torch.float32)
    assert model(**training.batch_of(list(dev), vocabulary, False))["loss"].item() == pytest.approx(
        min(losses)
    )


def test_a_run_that_diverges_leaves_no_model(base, text, tmp_path):
    with pytest.raises(WisecrackError, match="lower the learning rate"):
        training.train(base, text, recipe(learning_rate=1e30), 0, "float32", tmp_path)
    assert not (tmp_path / "model").exists()


def test_the_loss_spares_the_start_and_padding_or_all_but_masks(vocabulary):
    examples = [EditExample([0, 7, 2], [0, 2, 0], [0, 6, 7, 2]), EditExample([0, 9, 2], [0, 1, 0], [0, 8, 2])]
    whole, masks = (training.batch_of(examples, vocabulary, only)["targets"] for only in (False, True))
    assert whole.tolist() == [[IGNORED, 6, 7, 2], [IGNORED, 8, 2, IGNORED]]
    assert masks.tolist() == [[IGNORED, 6, IGNORED, IGNORED], [IGNORED, 8, IGNORED, IGNORED]]


def test_a_base_may_lack_only_the_head_and_the_output_bias(tmp_path):
    base = Checkpoint("bart", "", str(make_bart(tmp_path)))
    weights = {name: tensor.clone() for name, tensor in load_file(tmp_path / "model.safetensors").items()}
    del weights["final_logits_bias"]
    save_file(weights, tmp_path / "model.safetensors")
    assert not load_base(base).final_logits_bias.any()
    save_file({k: v for k, v in weights.items() if "fc1" not in k}, tmp_path / "model.safetensors")
    with pytest.raises(WisecrackError, match="not a whole BART"):
        load_base(base)


def test_a_corpus_reads_the_same_however_it_was_saved(vocabulary, text):
    train, dev = read_corpus(text, vocabulary, 100, 10)
    assert (len(train), len(dev)) == (20, 2)
    assert read_corpus(text, vocabulary, 3, 1) == (train[:3], train[3:4])
    untidy = ["", "too short.", "dog " * 101, *(f" {line}\t" for line in LINES), ""]
    text.write_text("\r\n".join(untidy), encoding="utf-8-sig")
    assert read_corpus(text, vocabulary, 100, 10) == (train, dev)


@pytest.mark.parametrize(("content", "fault"), [(b"", "fewer than two"), (b"\x1f\x8b\x08", "as UTF-8")])
def test_an_unusable_corpus_is_refused(vocabulary, text, content, fault):
    text.write_bytes(content)
    with pytest.raises(WisecrackError, match=fault):
        read_corpus(text, vocabulary, 100, 10)


@pytest.mark.parametrize("fault", [{"epoch": 1}, {"epochs": 0}, {"epochs": float("inf")}])
def test_a_faulty_recipe_is_refused(fault):
    with pytest.raises(ValidationError):
        recipe(**fault)
