import numpy as np
import polars as pl
import pytest
from scipy import stats

from wisecrack.errors import WisecrackError
from wisecrack.evaluation import self_cider
from wisecrack.evaluation.grounding import grounding_of_subsets
from wisecrack.evaluation.metrics import METRICS
from wisecrack.evaluation.specificity import specificity
from wisecrack.evaluation.table import DIFFERENCES_SCHEMA, SCORES_SCHEMA, MethodScores


def compare(*arguments, baseline, **options):
    scored = MethodScores(*arguments, **options)
    return scored.scores(), scored.differences(baseline)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def two_methods(n):
    """Captions, picture embeddings and caption embeddings. `stock` is worse than `varied` in every way."""
    random = np.random.default_rng(0)
    varied = [" ".join(f"w{word}" for word in random.integers(60, size=6)) for _ in range(n)]
    stock = [f"that feeling when you {text}" if i % 4 else text for i, text in enumerate(varied)]
    pictures, noise = unit(random.normal(size=(2 * n, 8))).reshape(2, n, 8)
    embeddings = {"varied": unit(pictures + noise), "stock": noise}
    return {"varied": varied, "stock": stock}, pictures, embeddings


def plain_scores(captions, pictures, embeddings):
    scores = specificity(captions)
    [grounding] = grounding_of_subsets(pictures, embeddings, np.ones((1, len(pictures)), bool))
    return np.array([scores.self_cider, scores.mbleu, scores.div1, grounding])


def test_matches_scoring_every_subset_from_scratch():
    n = 20
    captions, pictures, embeddings = two_methods(n)
    row = compare(captions, pictures, embeddings, baseline=None)[0].row(1, named=True)

    inputs = np.array(captions["stock"]), pictures, embeddings["stock"]
    values = plain_scores(*inputs)
    without_one = [plain_scores(*(np.delete(part, i, axis=0) for part in inputs)) for i in range(n)]
    margins = stats.t.ppf(0.975, n - 1) * np.sqrt((n - 1) * np.var(without_one, axis=0))

    assert (row["method"], row["mean_words"]) == ("stock", 9)
    for metric, value, margin in zip(METRICS, values, margins, strict=True):
        expected = (value, value - margin, value + margin)
        assert (row[metric], row[f"{metric}_low"], row[f"{metric}_high"]) == pytest.approx(expected)


def test_a_worse_method_differs_from_the_baseline():
    scores, differences = compare(*two_methods(100), baseline="varied")
    assert differences.select("method", "baseline", "metric").rows() == [
        ("stock", "varied", metric) for metric in METRICS
    ]
    for metric, difference, low, high in differences.drop("method", "baseline").rows():
        assert difference == scores[metric][1] - scores[metric][0]
        assert low < difference < high
        assert low > 0 if metric == "mbleu" else high < 0


@pytest.mark.parametrize("limit", [4000, 70])
def test_methods_share_the_sample_and_the_groups(monkeypatch, limit):
    monkeypatch.setattr(self_cider, "MAX_CAPTIONS", limit)
    captions, pictures, embeddings = two_methods(100)
    scores, differences = compare(
        dict.fromkeys("ab", captions["stock"]),
        pictures,
        dict.fromkeys("ab", embeddings["stock"]),
        baseline="a",
        seed=3,
    )
    assert scores["self_cider"][0] == specificity(captions["stock"], seed=3).self_cider
    assert differences.select("difference", "low", "high").to_numpy() == pytest.approx(np.zeros((4, 3)))


@pytest.mark.parametrize(
    ("n", "defined"),
    [
        (0, set()),
        (1, {"div1", "mean_words"}),
        (2, {*METRICS, "mean_words", "div1_low", "div1_high"}),
        (3, set(SCORES_SCHEMA) - {"method"}),
    ],
)
def test_too_few_pictures_give_nulls(n, defined):
    scores, differences = compare(*two_methods(n), baseline="varied")
    assert (scores.schema, differences.schema) == (SCORES_SCHEMA, DIFFERENCES_SCHEMA)
    row = scores.drop("method").row(0, named=True)
    assert {column for column, value in row.items() if value is not None} == defined
    assert not differences.select(pl.any_horizontal(pl.col(pl.Float64).is_nan()).any()).item()


@pytest.mark.parametrize("baseline", [None, "simple"])
def test_without_the_baseline_the_first_method_stands_in(baseline):
    _, differences = compare(*two_methods(5), baseline=baseline)
    assert differences.height == 4
    assert differences.equals(compare(*two_methods(5), baseline="varied")[1])


def test_captions_of_other_pictures_are_refused():
    captions, pictures, embeddings = two_methods(5)
    with pytest.raises(WisecrackError, match="'varied' has 5 captions for 4 pictures"):
        compare(captions, pictures[:4], embeddings, baseline=None)
