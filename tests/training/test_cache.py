import json
from dataclasses import replace
from pathlib import Path

import pytest

from wisecrack.models.checkpoints import Checkpoint, find_checkpoint
from wisecrack.models.interface import Example, Picture
from wisecrack.training import cache
from wisecrack.training.cache import SAME_AS_RELEASED, folder_of, trained_adapter, training_code
from wisecrack.training.recipe import Recipe
from wisecrack.training.task import Task

RECIPE = Recipe(2, 0.01, 2, 0.25, lora_rank=4, lora_alpha=8, seed=7, precision="float32", negative_sampling=5)
TEXTS = ("a dream", "the cat is in a dream again", "late", "a big red dream boat", "wrong hat")
EXAMPLES = [Example(None, "a joke", TEXTS[n:]) for n in range(5)]
TASK = Task(
    Checkpoint("model", "abc123", "anywhere"),
    [Example(Picture("f" * 64, Path("cat.png")), "a joke", TEXTS, "maybe")],
    EXAMPLES[:1],
    RECIPE,
    {130: 0.5, 2: 0.3},
)
# Both come from running version 0.1.0.
KEY_IN_0_1_0 = "f16f9cfb0593c95618b3caf4daf603d96015acaa0437a5234c9a088eb339f1b0"
LOSSES_IN_0_1_0 = [3.98614, 4.04059, 3.62724, 3.44136, 3.70087, 3.61138, 3.04051, 3.56258, 3.54234]


@pytest.fixture
def task(tiny, tmp_path):
    return replace(TASK, checkpoint=find_checkpoint(str(tiny["llava"]), None, tmp_path), train=EXAMPLES)


def contents(adapter):
    return {path.name: path.read_bytes() for path in adapter.iterdir()}


def test_an_edit_to_the_training_code_needs_a_decision():
    assert training_code() in SAME_AS_RELEASED, (
        f"The training code's digest is now {training_code()}, so cached adapters would be trained again. "
        "If LoRA training computes what it did, put this digest in place of the old one in SAME_AS_RELEASED "
        "(training/cache.py). If it does not, empty that table and delete this test and the next two."
    )


def test_a_lora_recipe_has_the_key_that_it_had_in_0_1_0(tmp_path):
    assert folder_of(TASK, tmp_path).name == KEY_IN_0_1_0


def test_a_lora_recipe_has_the_losses_that_it_had_in_0_1_0(task, tmp_path):
    curve = json.loads((trained_adapter(task, tmp_path) / "curve.json").read_text())

    assert [point["loss"] for point in curve] == pytest.approx(LOSSES_IN_0_1_0, rel=1e-4)


def test_the_key_follows_all_that_shapes_the_weights_and_nothing_else(tmp_path, monkeypatch):
    full = replace(TASK, recipe=replace(RECIPE, tune="full"))
    changes = [{"recipe": replace(RECIPE, lora_rank=2)}, {"train": EXAMPLES}, {"dev": []}, {"penalty": {}}]
    folders = [folder_of(task, tmp_path) for task in (full, TASK, *(replace(TASK, **c) for c in changes))]
    monkeypatch.setenv("WISECRACK_TRAINING_PROCESSES", "4")
    assert folder_of(replace(full, recipe=replace(full.recipe, lora_rank=2)), tmp_path) == folders[0]

    monkeypatch.setattr(cache, "training_code", lambda: "edited")
    folders += [folder_of(task, tmp_path) for task in (full, TASK)]

    assert len(set(folders)) == len(folders)


@pytest.mark.parametrize("is_sealed", [True, False], ids=["today's", "of 0.1.0"])
def test_a_whole_adapter_is_found(task, tmp_path, monkeypatch, is_sealed):
    adapter = trained_adapter(task, tmp_path)
    made = contents(adapter)
    if not is_sealed:
        (adapter / "seal.json").unlink()
    monkeypatch.delattr("wisecrack.training.finetune.finetune")

    assert contents(trained_adapter(task, tmp_path)) == made


@pytest.mark.parametrize(
    "damage",
    [
        {"adapter_model.safetensors": lambda whole: whole[:-8] + bytes(8)},
        {"adapter_model.safetensors": lambda whole: whole[:-8], "seal.json": None},
        {"adapter_config.json": None},
        {"seal.json": lambda whole: b"\xff"},
    ],
    ids=["zeroed bytes", "cut short in 0.1.0", "a lost file", "a broken seal"],
)
def test_a_damaged_adapter_is_made_again(task, tmp_path, damage):
    task = replace(task, train=EXAMPLES[:1], dev=[])
    adapter = trained_adapter(task, tmp_path)
    made = contents(adapter)
    for name, spoil in damage.items():
        (adapter / name).unlink()
        if spoil:
            (adapter / name).write_bytes(spoil(made[name]))

    assert contents(trained_adapter(task, tmp_path)) == made
    assert not (adapter.parent / "checkpoints").exists()
