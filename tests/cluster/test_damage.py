"""Cache entries and files that are not whole."""

import errno
import json
import time
from dataclasses import asdict

import numpy as np
import pytest

from wisecrack.data import atomic
from wisecrack.data.atomic import replacing, sweep_drafts
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.cached import CachedModel
from wisecrack.models.hosted.answer_store import AnswerStore
from wisecrack.models.hosted.batch_records import BatchRecords
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.ledger import Ledger, Reservation, ledger_file
from wisecrack.models.interface import Example, Reply, Request, Sampling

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


class Counting:
    calls = 0

    def generate(self, requests, bias):
        self.calls += 1
        yield 0, [Reply("new")]

    def score(self, examples):
        self.calls += 1
        yield 0, [-1.0]


@pytest.mark.parametrize(
    ("ask", "released", "old"),
    [
        (
            lambda model: model.generate([Request(None, ("why",), Sampling(9), 0)], {}),
            [asdict(Reply("old"))],
            [Reply("old")],
        ),
        (lambda model: model.score([Example(None, "why", ("so",))]), [-2.0], [-2.0]),
    ],
)
def test_a_released_entry_is_found_unless_it_has_the_wrong_shape(tmp_path, ask, released, old):
    backend = Counting()
    model = CachedModel("model", lambda: backend, tmp_path)
    new = ask(model)
    (entry,) = tmp_path.rglob("*.gz")

    for content in ["", *WRONG_SHAPES, json.dumps(released)]:
        entry.unlink()
        entry.with_suffix("").write_text(content)
        assert ask(model) == ([old] if content == json.dumps(released) else new)
    assert backend.calls == 2 + len(WRONG_SHAPES)


def test_released_answers_and_arrays_are_found(tmp_path):
    store = Store(tmp_path, "answers")
    store.path("key").parent.mkdir(parents=True)
    np.save(store.path("key", ".npy"), np.arange(3))
    assert store.read_array("key").tolist() == [0, 1, 2]

    for content, reply in [
        *dict.fromkeys(WRONG_SHAPES).items(),
        (json.dumps(asdict(Reply("a"))), Reply("a")),
    ]:
        store.path("key", ".json").write_text(content)
        assert AnswerStore(tmp_path, None).read("key") == reply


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
