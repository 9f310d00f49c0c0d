import errno
from pathlib import Path

import pytest

from wisecrack.steps.adapter import _publish


@pytest.fixture
def cached(tmp_path):
    path = tmp_path / "adapter/weights"
    path.parent.mkdir()
    path.write_bytes(b"tuned")
    return path


@pytest.mark.parametrize("is_large", [True, False])
def test_only_a_large_file_is_linked_to_the_cache(cached, tmp_path, is_large):
    for _ in range(2):
        _publish(cached.parent, tmp_path / "results/weights", is_large)

    (output,) = (tmp_path / "results").iterdir()
    assert output.read_bytes() == b"tuned"
    assert output.samefile(cached) == is_large


def test_it_is_copied_from_another_file_system(cached, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)

    _publish(cached.parent, tmp_path / "weights", is_large=True)

    assert (tmp_path / "weights").read_bytes() == b"tuned"
