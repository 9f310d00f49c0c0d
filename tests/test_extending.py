"""Follows the manual's examples to the letter: writes their files, and runs their commands."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from tokenizers import Tokenizer

from drawing import draw_blocks
from loopback_server import LoopbackServer
from loopback_sources import serve
from studies import PROJECT, Study, tiny_settings, write_inputs
from wisecrack.data.artifacts import read_provenance


@pytest.fixture
def talker(tiny):
    tokenizer = Tokenizer.from_file(str(tiny["smolvlm"] / "tokenizer.json"))
    vocabulary = {token: tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())}
    with LoopbackServer(vocabulary=vocabulary) as server:
        yield server


@pytest.fixture
def study(tmp_path, tiny, talker):
    """In a copy of the project, with a server in the roles that the examples leave alone."""
    served = {"source": "talker-1", "server": {"url": talker.url}, "tokenizer": str(tiny["smolvlm"])}
    settings = {"teacher": "talker", "resolver": "talker", "candidates": 4, "penalty": {"min_pictures": 2}}
    models = tiny_settings(tiny)["models"] | {"talker": served}
    inputs = write_inputs(tmp_path / "inputs")
    return Study(tmp_path / "study").configure(**inputs, **settings, models=models).with_own_project()


def follow(study, heading, page="extending.md", *, run=True):
    """Do what the code blocks under a heading say. Gives the project's files that they changed."""
    section = (PROJECT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    changed = []
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", section, re.MULTILINE | re.DOTALL):
        if language == "sh":
            for command in block.splitlines() * run:
                execute(study, command)
            continue
        adds, name, text = re.fullmatch(r"# (Add to )?(\S+)\n(.*)", block, re.DOTALL).groups()
        is_source = name.startswith(("workflow_scripts/", "rules/"))
        changed += [name] * is_source
        path = (study.project if is_source else study.folder) / name
        if language == "diff":
            text = patched(path.read_text(), text)
        elif adds:
            text = f"{path.read_text()}\n\n{text}"
        else:
            assert not path.exists(), name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return changed


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != mark) for mark in "+-")
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def execute(study, command):
    environment = os.environ | {"PYTHONPATH": str(study.project / "workflow_scripts"), "HF_HUB_OFFLINE": "1"}
    arguments = [sys.executable, "-m", *shlex.split(command)]
    done = subprocess.run(arguments, cwd=study.folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]


def traced(study, table):
    return study.table(f"traces/{table}")


def test_a_method(study):
    assert follow(study, "A method") == []

    assert study.table("table2").select("method", "n_images").rows() == [("simple", 3), ("ircot_lb25", 3)]
    assert set(traced(study, "resolutions/ircot_lb25")["beta"]) == {25}


def test_a_chain(study, talker):
    assert follow(study, "A chain") == []

    captions = study.table("captions/headline").filter(status="ok")
    assert captions.height == 3
    asked = {f"{text}\nWrite a tabloid headline about this scene." for text in captions["description"]}
    assert asked <= {call.prompt for call in talker.calls}


def test_a_model(study, tiny):
    # A folder of the hub id's name stands in for the download.
    stand_in = study.folder / "HuggingFaceTB/SmolLM2-135M-Instruct"
    stand_in.parent.mkdir()
    stand_in.symlink_to(tiny["text_chat"])
    follow(study, "A chain", run=False)

    assert follow(study, "A model") == []

    assert study.table("captions/headline").filter(status="ok").height == 3
    assert Path(study.table("checkpoints/small")["path"].item()).samefile(stand_in)
    assert set(traced(study, "captions/headline")["picture_shown"]) == {False}
    assert set(traced(study, "steps/headline/description")["model"]) == {"talker-1"}


def test_a_data_set(study, tmp_path):
    with serve() as server:
        splits = {"a.png": "train", "b.png": "test", "gone.png": "test"}
        for seed, name in enumerate(["a.png", "b.png"]):
            server.files[f"/{name}"] = draw_blocks(tmp_path / name, seed).read_bytes()
        rows = [f"{server.address}/{name},Joke {name},{split}" for name, split in splits.items()]
        server.files["/cartoons.csv"] = "\n".join(["url,caption,split", *rows]).encode()
        table = {"address": f"{server.address}/cartoons.csv"}
        study.configure(images=None, captions=None, datasets={"cartoons": {"table": table}})

        changed = follow(study, "A data set")

    assert {str(Path(name).parent) for name in changed} == {"workflow_scripts/wisecrack/datasets"}
    assert study.table("images").select("image_id", "split").rows() == [
        ("cartoons/a.png", "train"),
        ("cartoons/b.png", "test"),
    ]
    assert study.table("references")["caption"].to_list() == ["Joke a.png", "Joke b.png"]


@pytest.mark.parametrize("shard_size", [512, 2])
def test_a_rule(study, shard_size):
    changed = follow(study.configure(shard_size=shard_size), "A rule")

    assert changed == ["workflow_scripts/wisecrack/evaluation/lengths.py", "rules/evaluation.smk"]
    study.snakemake("results/captions/simple.parquet")
    captions = study.table("captions/simple").filter(status="ok")
    words = {image_id: len(text.split()) for image_id, text in captions.select("image_id", "caption").rows()}
    assert len(words) == 3
    lengths = study.table("lengths/simple").drop_nulls("words")
    assert lengths.rows() == [(image_id, count, count > 12) for image_id, count in words.items()]
    assert read_provenance(study.folder / "results/lengths/simple.parquet").settings == {"most_words": 12}
    assert any(study.folder.glob("results/shards/*/lengths/simple.parquet")) == (shard_size == 2)


def test_the_worked_example_of_a_chain(study):
    follow(study, "A worked example", "chains.md")

    assert study.table("table2")["method"].to_list() == ["simple", "puns"]
    tables = ("steps/puns/description", "steps/puns/idea", "candidates/puns", "captions/puns")
    assert [study.table(name).filter(status="ok").height for name in tables] == [3, 12, 12, 3]
