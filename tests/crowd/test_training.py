from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from PIL import Image

from wisecrack.data.job import Job
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.ranking import steps
from wisecrack.ranking.crowd.contests import BEST, OTHERS, RatedContest
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.ranker import Ranker
from wisecrack.ranking.crowd.ratings import ranked
from wisecrack.ranking.crowd.training import train


@pytest.fixture(scope="module")
def trained(ratings, encoder):
    return train(ratings, encoder)


@pytest.fixture
def weights(trained, tmp_path):
    trained.weights.save(tmp_path / "ranker.safetensors")
    return tmp_path / "ranker.safetensors"


def accuracy(trained, scorer):
    return trained.accuracy.filter(scorer=scorer).row(0, named=True)


def test_a_taste_is_learned_that_length_does_not_explain(trained):
    assert accuracy(trained, "ranker")["accuracy"] > 0.75
    assert accuracy(trained, "ranker")["pairs"] == 400
    assert accuracy(trained, "length")["accuracy_low"] < 0.6


def test_no_contest_is_judged_by_weights_that_saw_it(ratings, encoder):
    """Two crowds of opposite tastes mislead each other, even if one picture has several names."""
    first, second = ratings.partition_by("image_id")[:2]
    contrary = ranked(second.with_columns(-pl.col("score")))
    copy = first.with_columns(image_id=pl.lit("copy.png"))
    trained = train(pl.concat([first, copy, contrary]), encoder)
    assert accuracy(trained, "ranker")["accuracy"] < 0.3
    assert accuracy(trained, "ranker_no_repeats")["contests"] == 1


def test_one_contest_is_too_few(ratings, encoder):
    with pytest.raises(WisecrackError, match="two or more pictures"):
        train(ratings.filter(image_id="0.png"), encoder)


def test_a_large_contest_is_sampled_and_equal_scores_have_equal_merit(encoder):
    rows = ranked(pl.DataFrame({"image_id": "a", "caption": "a", "score": np.arange(2000) // 500}))
    contest = RatedContest.of(rows.sort("rank"), encoder)
    assert len(contest.features) == BEST + OTHERS
    assert list(contest.sample[:BEST]) == list(range(BEST))
    assert contest.sample[-1] > 1990
    assert contest.merits[::500] == pytest.approx([1.15, 0.32, -0.32, -1.15], abs=0.01)
    assert len(set(contest.merits)) == 4


def test_a_score_does_not_depend_on_what_was_scored_before(weights, mpnet, tmp_path):
    captions = ["my walrus is late", "my papers is late", "?!?! 0000", ""]
    forwards = [*map(Ranker(weights, mpnet, tmp_path / "a").score, captions)]
    backwards = [*map(Ranker(weights, mpnet, tmp_path / "b").score, captions[::-1])]
    assert backwards == forwards[::-1]
    assert forwards[0] > forwards[1] > max(forwards[2:])


def test_cached_features_need_no_model(weights, mpnet, tmp_path):
    scores = Ranker(weights, mpnet, tmp_path).score("Lunch?")
    gone = type(mpnet)(mpnet.name, mpnet.revision, str(tmp_path / "gone"))
    assert Ranker(weights, gone, tmp_path).score("Lunch?") == scores


def test_another_encoder_is_refused_but_not_a_copy(weights, tmp_path):
    from tiny_encoders import make_mpnet

    folder = make_mpnet(tmp_path / "copy")
    (folder / "notes.txt").write_text("This changes the revision.")
    assert Ranker(weights, find_checkpoint(str(folder), None, tmp_path), tmp_path).score("Hm")
    other = find_checkpoint(str(make_mpnet(tmp_path / "other", seed=1)), None, tmp_path)
    with pytest.raises(WisecrackError, match="trained with tiny-mpnet, and other has other weights"):
        Ranker(weights, other, tmp_path)


def test_a_model_of_another_kind_is_refused(tiny, tmp_path):
    siglip = find_checkpoint(str(tiny["siglip"]), None, tmp_path)
    with pytest.raises(WisecrackError, match="not a BERT-like text encoder"):
        Encoder(siglip, tmp_path, "float32").signature()


def test_a_file_that_is_no_ranker_is_refused(weights, mpnet, tmp_path):
    weights.write_bytes(weights.read_bytes()[:1000])
    for path in (weights, tmp_path / "missing", mpnet.folder() / "model.safetensors"):
        with pytest.raises(WisecrackError, match=path.name):
            Ranker(path, mpnet, tmp_path)


def test_the_step_leaves_out_resized_copies_of_test_pictures(ratings, mpnet, pictures, cache, tmp_path):
    with Image.open(pictures[0].path) as picture:
        picture.resize((128, 96), Image.Resampling.NEAREST).save(tmp_path / "copy.jpg")
    paths = [str(tmp_path / "copy.jpg"), str(pictures[1].path)]
    pl.DataFrame({"path": paths, "split": ["test", "train"]}).write_parquet(tmp_path / "images")
    pl.DataFrame([asdict(mpnet)]).write_parquet(tmp_path / "mpnet.parquet")
    ratings.write_parquet(tmp_path / "ratings")
    inputs = {name: str(tmp_path / name) for name in ("images", "ratings")}
    inputs["ranker"] = str(tmp_path / "mpnet.parquet")
    outputs = {name: str(tmp_path / name) for name in ("table", "csv", "weights", "learned")}

    steps.ranker(Job("ranker", {}, "", cache, inputs, outputs))

    assert pl.read_csv(outputs["csv"]).filter(scorer="ranker")["contests"].item() == 3
    assert Ranker(tmp_path / "weights", mpnet, cache).score("my walrus is late") > 0
