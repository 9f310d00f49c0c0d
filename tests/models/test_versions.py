import json
from pathlib import Path

import pytest

import tiny_judges
from behaviours import CASES, RECORD
from wisecrack.data.store import Store
from wisecrack.models.cached import CachedModel, cached_local_model
from wisecrack.models.checkpoints import Checkpoint, find_checkpoint
from wisecrack.models.classifier import Classifier
from wisecrack.models.embeddings import Embedder
from wisecrack.models.interface import Picture, Reply, Request, Sampling
from wisecrack.models.versions import VERSIONS
from wisecrack.sarcasm.cbart.cache import trained_cbart
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.sarcasm.tags import Tagger

ADVICE = (
    "If this change is meant, raise the version in models/versions.py, so that what is cached is made again, "
    "and run tests/behaviours.py to record the new outputs."
)
# The names under which released versions stored these.
REPLY_ENTRY = "1b6cbc16fcb807cff824c805f57afec475ed5a4710d17dd0a1b94c694769df84"
CBART_ENTRY = "8577cbb590a5d77e4ffedc9d37c84f1b23683929435c360acced9b7b8fb5c79d"


def about(value, tolerance):
    if isinstance(value, list):
        return [about(part, tolerance) for part in value]
    return value if isinstance(value, str) else pytest.approx(value, rel=1e-4, abs=tolerance)


@pytest.mark.parametrize("name", CASES)
def test_outputs_change_only_with_their_version(name, tmp_path):
    recorded = json.loads(RECORD.read_bytes())
    # Builds of libjpeg round differently, and the ranker's features have 16 bits.
    tolerance = {"decoded": 2, "ranker's": 2e-3}.get(name.split()[0], 1e-4)

    assert name in recorded, ADVICE
    assert CASES[name](tmp_path) == about(recorded[name], tolerance), ADVICE


@pytest.mark.parametrize(
    ("behaviour", "remade"),
    [
        ("pictures", {"replies", "features", "embeddings", "objects"}),
        ("writing", {"replies", "features"}),
        ("judging", {"embeddings", "objects", "labels"}),
        ("training", set()),
    ],
)
def test_a_new_version_remakes_what_it_computes(tiny, pictures, tmp_path, monkeypatch, behaviour, remade):
    folders = [tiny_judges.make_detr(tmp_path / "detr"), tiny_judges.make_nli(tmp_path / "nli")]
    vlm, siglip, detr, nli = (
        find_checkpoint(str(folder), None, tmp_path) for folder in (tiny["llava"], tiny["siglip"], *folders)
    )

    def entries():
        cached_local_model(vlm, "float32", tmp_path).generate(
            [Request(pictures[0], ("a",), Sampling(1), 0)], {}
        )
        Embedder(siglip, tmp_path).pictures(pictures[:1])
        Tagger(detr, tmp_path).tags(pictures[:1])
        Classifier(nli, tmp_path).probabilities(["a"])
        return set(tmp_path.rglob("*.gz"))

    before = entries()
    monkeypatch.setitem(VERSIONS, behaviour, VERSIONS[behaviour] + 1)

    assert {path.parents[1].name for path in entries() - before} == remade


def test_released_replies_are_found_at_version_1_and_a_servers_at_any(tmp_path, monkeypatch):
    store, request = Store(tmp_path, "replies"), Request(Picture("f", Path("a.png")), ("a",), Sampling(1), 0)
    store.write_json("any", [vars(Reply("old"))])
    (store.folder / REPLY_ENTRY[:2]).mkdir(exist_ok=True)
    store.path("any", ".json.gz").rename(store.folder / REPLY_ENTRY[:2] / f"{REPLY_ENTRY}.json.gz")

    for behaviour in VERSIONS:
        monkeypatch.setitem(VERSIONS, behaviour, 1)
    local = cached_local_model(Checkpoint("model", "abc", "nowhere"), "float32", tmp_path)
    assert local.generate([request], {}) == [[Reply("old")]]

    for behaviour in VERSIONS:
        monkeypatch.setitem(VERSIONS, behaviour, 2)
    assert CachedModel(["abc", "float32"], pytest.fail, tmp_path).generate([request], {}) == [[Reply("old")]]


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_cbart_is_found_at_version_1(tmp_path, monkeypatch, version):
    monkeypatch.setitem(VERSIONS, "cbart", version)
    monkeypatch.setattr("wisecrack.sarcasm.cbart.training.train", lambda *_: None)
    base, recipe = Checkpoint("bart", "abc", "nowhere"), CbartTraining(base="bart", corpus="text")

    folder = trained_cbart(base, Path("text"), "def", recipe, 0, "float32", tmp_path)

    assert (folder.name == CBART_ENTRY) == (version == 1)
