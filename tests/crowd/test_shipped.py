import json

import numpy as np
import polars as pl
import pytest

import wisecrack
from wisecrack.paths import RESOURCES


@pytest.fixture
def rank(pictures, cache, monkeypatch):
    monkeypatch.setattr("wisecrack.ranking.crowd.ranker.user_cache_path", lambda name: cache)
    return lambda captions: wisecrack.rank_captions(pictures[0].path, captions)


def test_bad_input_is_refused_before_any_download(rank, tmp_path):
    with pytest.raises(wisecrack.WisecrackError, match="not a single text"):
        rank("One caption.")
    with pytest.raises(wisecrack.WisecrackError, match=r"captions\[1\] is NoneType"):
        rank(["One caption.", None])
    with pytest.raises(wisecrack.PictureError):
        wisecrack.rank_captions(tmp_path / "missing.png", ["One caption."])
    assert rank([]) == []


@pytest.mark.slow
def test_junk_scores_below_every_joke(rank):
    jokes = pl.read_csv(RESOURCES / "demo" / "captions.csv")["caption"][::12]
    junk = ["", "...", "asdf qwer zxcv", "I told you I told you I told you", "I think we should go to the"]
    assert max(rank([*junk, "Insert caption here", "word " * 100_000])) < min(rank(jokes))


@pytest.mark.slow
def test_typing_and_company_do_not_change_a_score(rank):
    alone = rank(["It's only a hobby."])
    assert rank(["“IT’S ONLY A HOBBY”", "Another caption.", "it's only a hobby"])[::2] == alone * 2


@pytest.mark.slow
def test_literal_descriptions_score_below_the_crowd(rank, shared):
    annotations = json.loads((shared / "data/coco/captions_val2017.json").read_text())["annotations"]
    assert np.mean(np.array(rank(row["caption"] for row in annotations[::500])) < 0) > 0.95


@pytest.mark.slow
def test_the_weights_fit_the_features_of_this_code(rank, shared):
    """These contests were trained on, so this says nothing of the accuracy."""
    ratings = pl.read_parquet(shared / "data/newyorker/ratings.parquet")
    best, middling = (np.array(rank(ratings.filter(rank=place)["caption"][::2])) for place in (1, 1000))
    assert np.mean(best > middling) > 0.7
    assert abs(np.median(middling)) < 0.5
