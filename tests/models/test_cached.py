import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from wisecrack.models.cached import CachedModel
from wisecrack.models.checkpoints import Checkpoint, find_checkpoint
from wisecrack.models.interface import Picture, Reply, Request, Sampling

REQUEST = Request(Picture("abc", Path("a.png")), ("Why?",), Sampling(10), seed=1)


class Parrot:
    """Answers last request first, and breaks down at a seed of 13."""

    def __init__(self):
        self.asked = []

    def generate(self, requests, bias):
        for index, request in reversed(list(enumerate(requests))):
            if request.seed == 13:
                raise KeyboardInterrupt
            self.asked.append(request)
            yield index, [Reply(f"{request.seed}")]


@pytest.fixture
def parrot():
    return Parrot()


@pytest.fixture
def model(parrot, tmp_path):
    return CachedModel("parrot", lambda: parrot, tmp_path)


def test_a_copy_of_a_picture_is_not_asked_about_again(model, parrot):
    copy = replace(REQUEST, picture=Picture("abc", Path("b.png")))

    assert model.generate([REQUEST, copy], {}) == model.generate([copy, REQUEST], {}) == [[Reply("1")]] * 2
    assert len(parrot.asked) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"picture": Picture("abd", Path("a.png"))},
        {"prompts": ("How?",)},
        {"sampling": Sampling(10, top_k=5)},
        {"seed": 2},
        {"opening": "So"},
    ],
)
def test_any_part_of_a_request_makes_it_new(model, parrot, change):
    model.generate([REQUEST, replace(REQUEST, **change)], {})

    assert len(parrot.asked) == 2


def test_so_do_the_bias_and_the_model(model, parrot, tmp_path):
    for bias in ({}, {1: -1.0}, {1: -2.0}, {1: -2.0}):
        model.generate([REQUEST], bias)
    CachedModel("another", lambda: parrot, tmp_path).generate([REQUEST], {})

    assert len(parrot.asked) == 4


def test_an_interruption_loses_no_finished_reply(model, parrot):
    requests = [replace(REQUEST, seed=seed) for seed in (13, 2, 3)]
    with pytest.raises(KeyboardInterrupt):
        model.generate(requests, {})

    assert model.generate(requests[1:], {}) == [[Reply("2")], [Reply("3")]]
    assert len(parrot.asked) == 2


def test_a_damaged_entry_is_made_again(model, tmp_path):
    model.generate([REQUEST], {})
    (entry,) = tmp_path.rglob("*.json.gz")
    entry.write_bytes(entry.read_bytes()[:9])

    assert model.generate([REQUEST], {}) == [[Reply("1")]]


def test_a_reply_is_stored_with_its_request_and_answers_no_other(model, parrot, tmp_path):
    model.generate([REQUEST], {})
    (first,) = tmp_path.rglob("*.json.gz")
    model.generate([replace(REQUEST, seed=2)], {})
    (second,) = set(tmp_path.rglob("*.json.gz")) - {first}
    assert json.loads(gzip.decompress(first.read_bytes()))["asked"][-1]["prompts"] == ["Why?"]

    second.replace(first)

    assert model.generate([REQUEST], {}) == [[Reply("1")]]
    assert len(parrot.asked) == 3


class Repeater:
    def __init__(self, *replies):
        self.replies = list(replies)

    def generate(self, requests, bias):
        yield 0, self.replies


@pytest.mark.parametrize(
    ("replies", "is_kept"),
    [
        ([Reply(""), Reply(" \n", cut_off=True)], False),
        ([Reply(""), Reply("a")], True),
        ([Reply("", refused=True)], True),
    ],
)
@pytest.mark.parametrize("was_local", [False, True])
def test_only_a_server_that_said_nothing_is_asked_again(tmp_path, replies, is_kept, was_local):
    def ask(backend, is_local):
        local = Checkpoint("model", "1", str(tmp_path)) if is_local else None
        return CachedModel("model", lambda: backend, tmp_path, local).generate([REQUEST], {})[0]

    mended = Repeater(Reply("mended"))
    assert ask(Repeater(*replies), was_local) == replies
    assert any(tmp_path.rglob("*.gz")) == (is_kept or was_local)
    if was_local:
        assert ask(mended, is_local=True) == replies
    assert ask(mended, is_local=False) == (replies if is_kept else mended.replies)


@pytest.mark.parametrize(("name", "times"), [(None, 1), ("llava", 1), ("text_chat", 2)])
def test_a_chat_is_another_request_only_to_a_local_text_model(parrot, tiny, tmp_path, name, times):
    local = name and find_checkpoint(str(tiny[name]), None, tmp_path)
    model = CachedModel("parrot", lambda: parrot, tmp_path, local)

    model.generate([REQUEST, replace(REQUEST, as_chat=True)], {})

    assert len(parrot.asked) == times


def test_many_writers_share_a_cache(tmp_path):
    requests = [replace(REQUEST, seed=seed) for seed in range(100, 200)]
    with ThreadPoolExecutor(8) as pool:
        results = list(
            pool.map(lambda _: CachedModel("parrot", Parrot, tmp_path).generate(requests, {}), range(8))
        )

    assert results == [[[Reply(str(seed))] for seed in range(100, 200)]] * 8
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 100


def test_a_folders_revision_follows_its_content_and_not_its_place(tmp_path):
    def revision(name, weights):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "config.json").write_text("{}")
        (tmp_path / name / "model.safetensors").write_text(weights)
        return find_checkpoint(str(tmp_path / name), None, tmp_path / "cache").revision

    assert revision("a", "1") == revision("b", "1") != revision("a", "22")
