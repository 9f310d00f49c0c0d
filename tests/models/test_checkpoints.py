"""Model files that are cut short, or replaced after their revision was noted."""

import os
import shutil
from dataclasses import replace

import pytest

import tiny_judges
import tiny_models
from tiny_bart import make_bart
from tiny_blip import make_blip
from tiny_encoders import make_mpnet
from wisecrack.data.store import file_digest
from wisecrack.errors import WisecrackError
from wisecrack.models.cached import cached_local_model
from wisecrack.models.checkpoints import Checkpoint, find_checkpoint, stamp
from wisecrack.models.classifier import Classifier
from wisecrack.models.embeddings import Embedder
from wisecrack.models.interface import Example, Request, Sampling
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.sarcasm.bart import Bart
from wisecrack.sarcasm.cbart.model import load_base
from wisecrack.sarcasm.grammar import Grammar
from wisecrack.sarcasm.tags import Tagger
from wisecrack.training.finetune import finetune
from wisecrack.training.recipe import Recipe
from wisecrack.training.trainer import Trainer

REQUEST = Request(None, ("a",), Sampling(1), 0)


def ask(model, cache, picture):
    return cached_local_model(model, "float32", cache).generate([replace(REQUEST, picture=picture)], {})


LOADERS = {
    "trees": (tiny_models.make_smolvlm, ask),
    "padded": (tiny_models.make_qwen, ask),
    "blip": (make_blip, ask),
    "text": (tiny_models.make_text_chat, lambda model, cache, _: ask(model, cache, None)),
    "embedder": (tiny_models.make_siglip, lambda model, cache, _: Embedder(model, cache).captions(["a"])),
    "classifier": (
        tiny_judges.make_nli,
        lambda model, cache, _: Classifier(model, cache).probabilities(["a"]),
    ),
    "grammar": (tiny_judges.make_bert, lambda model, cache, _: Grammar(model, cache).perplexities(["a"])),
    "detector": (tiny_judges.make_detr, lambda model, cache, picture: Tagger(model, cache).tags([picture])),
    "yolo": (tiny_judges.make_yolo, lambda model, cache, picture: Tagger(model, cache).tags([picture])),
    "bart": (make_bart, lambda model, cache, _: Bart(model, "auto", cache).beams(["a"], 2)),
    "cbart": (make_bart, lambda model, *_: load_base(model)),
    "ranker": (make_mpnet, lambda model, cache, _: Encoder(model, cache, "auto").features(["a"])),
}


def zero_the_tail(path):
    with path.open("r+b") as file:
        file.seek(-8, os.SEEK_END)
        file.write(bytes([0, 1] * 4))


def stored(cache):
    return [path for path in cache.rglob("*.gz") if path.parents[1].name != "checkpoints"]


@pytest.mark.parametrize("name", LOADERS)
def test_every_loader_names_a_model_that_was_replaced_or_is_cut_short(name, pictures, tmp_path):
    (make, use), cache = LOADERS[name], tmp_path / "cache"
    (tmp_path / "mine").mkdir()
    source = make(tmp_path / "mine")
    weights = source if source.is_file() else source / "model.safetensors"
    found = find_checkpoint(str(source), None, cache)

    zero_the_tail(weights)
    with pytest.raises(WisecrackError, match=f"{found.name} .* changed during the run"):
        use(found, cache, pictures[0])

    os.truncate(weights, weights.stat().st_size // 2)
    with pytest.raises(WisecrackError, match=f"^(cannot load )?{found.name}[^\n]+$"):
        use(find_checkpoint(str(source), None, cache), cache, pictures[0])
    assert not stored(cache)


@pytest.mark.parametrize("model", ["smolvlm", "text_chat"])
@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "tokenizer_config.json"])
def test_so_is_one_whose_other_files_are_cut_short(tiny, tmp_path, model, name):
    folder = shutil.copytree(tiny[model], tmp_path / "mine")
    os.truncate(folder / name, 40)

    with pytest.raises(WisecrackError, match=r"cannot (load|read) mine: [^\n]+$"):
        ask(find_checkpoint(str(folder), None, tmp_path), tmp_path, None)


@pytest.fixture
def mine(tiny, tmp_path):
    return find_checkpoint(str(shutil.copytree(tiny["llava"], tmp_path / "mine")), None, tmp_path)


def test_files_that_were_only_touched_are_the_same_model(mine, tmp_path):
    (mine.folder() / "model.safetensors").touch()

    assert ask(mine, tmp_path, None) == ask(replace(mine, stamp=""), tmp_path / "other", None)


@pytest.mark.parametrize("with_picture", [False, True])
def test_nothing_is_stored_once_a_loaded_models_files_change(mine, pictures, tmp_path, with_picture):
    model = cached_local_model(mine, "float32", tmp_path)
    model.generate([REQUEST], {})
    zero_the_tail(mine.folder() / "model.safetensors")

    with pytest.raises(WisecrackError, match="changed during the run"):
        model.generate([replace(REQUEST, seed=1, picture=pictures[0] if with_picture else None)], {})
    assert len(stored(tmp_path)) == 1


def test_nor_is_an_adapter_kept(mine, tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "run", lambda *_: zero_the_tail(mine.folder() / "model.safetensors"))
    examples, recipe = [Example(None, "a", ("b",))], Recipe(1, 0.1, 1, 0, 2, 2, 0)

    with pytest.raises(WisecrackError, match="changed during the run"):
        finetune(mine, examples, [], recipe, {}, tmp_path / "run", tmp_path)
    assert not list((tmp_path / "run").iterdir())


def test_a_download_is_checked_against_the_name_of_its_blob(mine, tmp_path):
    weights = mine.folder() / "model.safetensors"
    weights.symlink_to(weights.rename(tmp_path / file_digest(weights)))
    downloaded = Checkpoint("maker/model", "c" * 40, mine.path, stamp(mine.folder()))
    weights.touch()
    downloaded.verify()

    zero_the_tail(weights)

    with pytest.raises(WisecrackError, match="hf download --force-download maker/model"):
        downloaded.verify()


def test_a_hub_timeout_of_decades_is_no_fault(tmp_path, monkeypatch):
    from huggingface_hub import constants, file_download

    waits = []

    def ask(*_, timeout, **__):
        waits.append(timeout)
        raise OSError("no hub here")

    def download(name, **_):
        return file_download.hf_hub_download(name, "config.json", cache_dir=tmp_path)

    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.setattr(file_download, "get_hf_file_metadata", ask)
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)

    with pytest.raises(WisecrackError, match="could not be downloaded"):
        find_checkpoint("owner/name", None, tmp_path)
    assert set(waits) == {24 * 60 * 60}
