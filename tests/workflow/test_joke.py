"""The default captioner, with a tiny writer that the shipped script trains, and with a hosted teacher."""

import json
import subprocess
import sys

import polars as pl
import pytest

from studies import PROJECT, THINGS, Study
from wisecrack.prompting.selection import CHOOSERS_QUESTION
from wisecrack.workflow.layers import load_settings

CAPTIONED = "results/captioned/captions.csv"


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny):
    """Its chooser learns to like cows."""
    folder = tmp_path_factory.mktemp("writer")
    captions = [f"{one} {other}" for one in ("happy", "lost", "big") for other in THINGS]
    ratings = [5 if "cow" in caption else 1 for caption in captions]
    scenes = [{"scene": f"a {thing}", "captions": captions, "ratings": ratings} for thing in THINGS]
    for name in ("captions.jsonl", "ratings.jsonl"):
        (folder / name).write_text("\n".join(map(json.dumps, scenes)))
    script = PROJECT / "resources/writer/train.py"
    options = ["--folder", folder, "--model", tiny["text_chat"]]
    subprocess.run([sys.executable, script, "adapter", "chooser", *options], cwd=folder, check=True)
    return folder


def test_the_chooser_learns_its_ratings(trained, tiny, tmp_path):
    from wisecrack.models.cached import cached_local_model
    from wisecrack.models.checkpoints import find_checkpoint
    from wisecrack.models.interface import Example

    model = find_checkpoint(str(tiny["text_chat"]), None, tmp_path)
    chooser = cached_local_model(model, "int8", tmp_path, head=trained / "chooser.safetensors")
    asked = [Example(None, CHOOSERS_QUESTION.format("a hat"), ("big dog", "big cow", "lost fish"))]

    ((dog, cow, fish),) = chooser.score(asked)

    assert cow > max(dog, fish)
    assert cached_local_model(model, "int8", tmp_path).score(asked) != [[dog, cow, fish]]


def test_three_captions_come_from_the_writer_and_its_chooser(trained, tiny, inputs, tmp_path):
    models = {
        "smolvlm": {"source": str(tiny["smolvlm"])},
        "smollm3": {"source": str(tiny["text_chat"]), "adapter": str(trained)},
    }
    study = Study(tmp_path).configure(preset=None, models=models, screen={"by": "none"}, **inputs)

    study.snakemake(CAPTIONED)

    top = study.table("captioned/captions").filter(status="ok")
    assert top.height == 3
    assert all(len(set(three) - {None}) == 3 for three in top.select(pl.col("^caption.*$")).rows())
    assert top["description"].is_not_null().all()


def test_sarcasm_is_written_without_the_adapter(trained, tiny, inputs, tmp_path):
    written = []
    for adapter in (str(trained), None):
        writer = {"source": str(tiny["text_chat"]), "adapter": adapter}
        models = {"smolvlm": {"source": str(tiny["smolvlm"])}, "smollm3": writer}
        study = Study(tmp_path).configure(preset=None, models=models, **inputs)
        before = set(tmp_path.glob("cache/v1/replies/*/*"))

        study.snakemake("results/candidates/sarcastic.parquet")

        written.append(set(tmp_path.glob("cache/v1/replies/*/*")) - before)
    assert [*map(bool, written)] == [True, False]


def test_a_hosted_teacher_needs_no_model_here(served, talker):
    study = served.configure(preset=None, screen={"by": "none"})

    study.snakemake(CAPTIONED)

    assert [path.stem for path in (study.folder / "results/checkpoints").iterdir()] == ["talker"]
    assert study.table("candidates/joke").filter(status="ok").height == 3 * 8
    assert study.table("captioned/captions").filter(status="ok")["caption_3"].null_count() == 0


@pytest.mark.parametrize(
    "layer", [{"preset": "quick"}, {"preset": "openai"}, {"teacher": "smolvlm"}, {"language": "ja"}]
)
def test_another_teacher_leaves_the_large_writer_out(layer):
    roles = ("eye", "writer", "resolver", "student")

    assert "smollm3" not in map(load_settings(layer).model_name, roles)
    assert [*map(load_settings({}).model_name, roles)] == ["smolvlm", "smollm3", "smollm3", "smolvlm"]
