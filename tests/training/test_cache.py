from dataclasses import replace
from pathlib import Path

import pytest

from wisecrack.models.checkpoints import Checkpoint, find_checkpoint
from wisecrack.models.interface import Example, Picture
from wisecrack.models.versions import VERSIONS
from wisecrack.training.cache import folder_of, trained_adapter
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
# The names under which released versions stored this task's adapter.
RELEASED_KEYS = {
    "lora": "f16f9cfb0593c95618b3caf4daf603d96015acaa0437a5234c9a088eb339f1b0",
    "full": "380b1de1f0f0fbf764f59b854e338a753bbf01251aeac63965d2a050a7198044",
}


@pytest.fixture
def task(tiny, tmp_path):
    return replace(TASK, checkpoint=find_checkpoint(str(tiny["llava"]), None, tmp_path), train=EXAMPLES)


def contents(adapter):
    return {path.name: path.read_bytes() for path in adapter.iterdir()}


@pytest.mark.parametrize("tune", RELEASED_KEYS)
def test_a_released_adapter_is_found_at_version_1(tmp_path, monkeypatch, tune):
    monkeypatch.setattr("wisecrack.models.versions.VERSIONS", dict.fromkeys(VERSIONS, 1))

    assert folder_of(replace(TASK, recipe=replace(RECIPE, tune=tune)), tmp_path).name == RELEASED_KEYS[tune]


def test_the_key_follows_all_that_shapes_the_weights_and_nothing_else(tmp_path, monkeypatch):
    full = replace(TASK, recipe=replace(RECIPE, tune="full"))
    changes = [{"recipe": replace(RECIPE, lora_rank=2)}, {"train": EXAMPLES}, {"dev": []}, {"penalty": {}}]
    folders = [folder_of(task, tmp_path) for task in (full, TASK, *(replace(TASK, **c) for c in changes))]
    monkeypatch.setenv("WISECRACK_TRAINING_PROCESSES", "4")
    assert folder_of(replace(full, recipe=replace(full.recipe, lora_rank=2)), tmp_path) == folders[0]

    for behaviour in ("training", "pictures"):
        monkeypatch.setitem(VERSIONS, behaviour, VERSIONS[behaviour] + 1)
        folders += [folder_of(task, tmp_path) for task in (full, TASK)]

    assert len(set(folders)) == len(folders)


def test_a_student_that_sees_has_one_key_whether_or_not_examples_are_called_chats(task, tmp_path):
    chats = [replace(example, as_chat=True) for example in task.train]

    assert folder_of(replace(task, train=chats), tmp_path) == folder_of(task, tmp_path)


def test_a_whole_adapter_is_found(task, tmp_path, monkeypatch):
    adapter = trained_adapter(task, tmp_path)
    made = contents(adapter)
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
    ids=["zeroed bytes", "cut short", "a lost file", "broken checksums"],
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
