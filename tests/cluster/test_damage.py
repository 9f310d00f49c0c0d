"""Cache entries and files that are not whole."""

import errno
import time

import numpy as np
import pytest

from wisecrack.data import atomic
from wisecrack.data.atomic import replacing, sweep_drafts
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.batch_records import BatchRecords
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.ledger import Ledger, Reservation, ledger_file

WRONG_SHAPES = ["{}", "[]", "7", '"text"', '[{"words": 1}]', '{"text": 1}', "[[]]"]


def damaged(whole):
    yield from (whole[:length] for length in range(len(whole)))
    yield from (whole[:at] + bytes([byte ^ 1]) + whole[at + 1 :] for at, byte in enumerate(whole))
    yield from (bytes(len(whole)), *map(str.encode, WRONG_SHAPES))


@pytest.mark.parametrize(("kind", "value"), [("json", 0.123456), ("array", np.arange(3.0))])
def test_no_damage_makes_an_entry_read_as_another(tmp_path, kind, value):
    store = Store(tmp_path, "things")
    getattr(store, f"write_{kind}")("key", value)
    (entry,) = tmp_path.rglob("*.gz")
    assert np.array_equal(getattr(store, f"read_{kind}")("key"), value)

    for content in damaged(entry.read_bytes()):
        entry.write_bytes(content)
        found = getattr(store, f"read_{kind}")("key")
        assert found is None or np.array_equal(found, value)


def test_the_ledger_passes_over_damaged_lines(tmp_path):
    Ledger(tmp_path, 1).settle(Reservation("call", "step", "model", Usage()), Usage(1, 2, 3, 0.5))
    with ledger_file(tmp_path).open("ab") as journal:
        journal.write("\n".join(["", *WRONG_SHAPES, '{"act', "\0\0"]).encode())

    assert Ledger(tmp_path, 1).totals() == {("step", "model"): Usage(1, 2, 3, 0.5)}


def test_a_damaged_batch_record_is_named(tmp_path):
    records = BatchRecords(tmp_path, "account", Ledger(tmp_path, 1))
    path = records.path(records.open("step", "model", {}))
    path.write_text("{}")

    with pytest.raises(WisecrackError, match=f"damaged; delete .*{path.name}"):
        records.all()


def test_a_librarys_own_error_for_a_full_disk_names_the_file(tmp_path):
    (tmp_path / "table").write_text("whole")

    with pytest.raises(OSError, match="table") as caught, replacing(tmp_path / "table") as draft:  # noqa: PT012
        draft.write_text("half")
        raise RuntimeError("underlying IO error: No space left on device (os error 28)")

    assert caught.value.errno == errno.ENOSPC
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]


def test_drafts_are_swept_once_they_are_a_day_old(tmp_path, monkeypatch):
    draft, *others = (tmp_path / "kind" / name for name in (f".{'a' * 32}.draft", "entry", ".my.draft"))
    draft.parent.mkdir()
    for path in (draft, *others):
        path.touch()

    sweep_drafts(tmp_path)
    assert draft.exists()
    tomorrow = time.time() + atomic.DAY + 9
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    sweep_drafts(tmp_path)
    assert set(draft.parent.iterdir()) == set(others)
