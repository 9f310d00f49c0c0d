import errno
import json
from pathlib import Path

import pytest

from wisecrack.data.store import file_digest
from wisecrack.errors import WisecrackError
from wisecrack.models.adapter_files import (
    CONFIG_FILE,
    FILES,
    ORIGIN_FILE,
    WEIGHTS_FILE,
    checked_digests,
    publish_adapter,
)
from wisecrack.models.cached import cached_local_model
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example
from wisecrack.training.cache import trained_adapter
from wisecrack.training.recipe import Recipe
from wisecrack.training.task import Task


@pytest.fixture
def publish(tmp_path):
    def publish(tune):
        cached = tmp_path / "adapter"
        cached.mkdir(exist_ok=True)
        (cached / WEIGHTS_FILE).write_bytes(b"tuned")
        (cached / CONFIG_FILE).write_text(json.dumps({"tune": tune}))
        publish_adapter(cached, tmp_path / "results", tmp_path)
        return cached, tmp_path / "results"

    return publish


@pytest.mark.parametrize("tune", ["lora", "full"])
def test_only_large_weights_are_linked_to_the_cache(publish, tune):
    publish(tune)
    cached, published = publish(tune)

    assert {path.name for path in published.iterdir()} == {*FILES, ORIGIN_FILE}
    assert (published / WEIGHTS_FILE).read_bytes() == b"tuned"
    assert [(published / name).samefile(cached / name) for name in FILES] == [tune == "full", False]


def test_they_are_copied_from_another_file_system(publish, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)

    assert (publish("full")[1] / WEIGHTS_FILE).read_bytes() == b"tuned"


def test_an_adapter_with_a_zeroed_tail_is_restored_before_it_is_used(tiny, tmp_path):
    checkpoint, examples = find_checkpoint(str(tiny["llava"]), None, tmp_path), [Example(None, "a", ("cow",))]
    cached = trained_adapter(Task(checkpoint, examples, [], Recipe(3, 0.1, 1, 0, 2, 2, 0), {}), tmp_path)
    publish_adapter(cached, tmp_path / "results", tmp_path)
    weights = tmp_path / "results" / WEIGHTS_FILE
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-2000] + bytes(2000))

    scores = cached_local_model(checkpoint, "float32", tmp_path, weights.parent).score(examples)

    assert weights.read_bytes() == whole
    assert scores == cached_local_model(checkpoint, "float32", tmp_path / "other", cached).score(examples)


@pytest.mark.parametrize(("tune", "name"), [("full", WEIGHTS_FILE), ("lora", ORIGIN_FILE)])
def test_one_that_cannot_be_restored_is_removed(publish, tmp_path, tune, name):
    _, published = publish(tune)
    (published / name).write_bytes(b"tu\0\0\0\0")

    with pytest.raises(WisecrackError, match=r"results was damaged and has been removed; run again"):
        checked_digests(published, tmp_path)
    assert not any((published / name).exists() for name in FILES)


def test_one_without_a_record_is_taken_as_it_is(publish, tmp_path):
    _, published = publish("lora")
    (published / ORIGIN_FILE).unlink()

    assert checked_digests(published, tmp_path) == [file_digest(published / name) for name in FILES]
