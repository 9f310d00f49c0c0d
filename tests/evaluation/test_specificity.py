import json
import math
import shutil
import tracemalloc
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu_scorer import BleuScorer
from pycocoevalcap.cider.cider_scorer import CiderScorer

from wisecrack.errors import WisecrackError
from wisecrack.evaluation import self_cider
from wisecrack.evaluation.ngram_counts import NgramCounts, count_ngrams
from wisecrack.evaluation.specificity import specificity

# So few words that captions share long n-grams and repeat their own.
caption = st.lists(st.sampled_from(["a", "cat", "sat", "down"]), max_size=14).map(" ".join)
caption_sets = st.lists(caption, min_size=2, max_size=8).filter(any)
corpora = st.lists(st.lists(caption, min_size=1, max_size=2), min_size=2, max_size=6)


def pairwise_self_cider(captions, documents):
    scorer = CiderScorer()
    for document in documents:
        scorer += (None, document)
    scorer.compute_doc_freq()

    similarity = np.zeros((len(captions), len(captions)))
    for i, j in combinations_with_replacement(range(len(captions)), 2):
        pair = CiderScorer(test=captions[i], refs=[captions[j]])
        pair.document_frequency = scorer.document_frequency
        pair.crefs *= len(documents)  # the scorer takes the size of the corpus from this list
        similarity[i, j] = similarity[j, i] = pair.compute_cider()[0]
    roots = np.sqrt(np.linalg.svd(similarity, compute_uv=False))
    return math.log(roots.sum() / roots.max(), len(captions)) if roots.any() else math.nan


@pytest.mark.parametrize("case", ["n005_tiny", "n012_edge", "n058_mixed", "n250_contest"])
def test_golden_values(shared, case):
    golden = json.loads((shared / "golden" / f"{case}.json").read_bytes())
    scores = specificity(golden["captions"])
    actual = {metric: getattr(scores, metric) for metric in golden["expected"]}
    assert actual == pytest.approx(golden["expected"], abs=1e-6)


@given(caption_sets)
def test_mbleu_matches_pycocoevalcap(captions):
    scorer = BleuScorer()
    for i, candidate in enumerate(captions):
        scorer += (candidate, captions[:i] + captions[i + 1 :])
    _, by_order = scorer.compute_score(option="closest")
    assert specificity(captions).mbleu == pytest.approx(np.mean(by_order[3]), rel=1e-9, abs=0)


@given(caption_sets, corpora)
def test_self_cider_matches_pairwise_pycocoevalcap(captions, documents):
    scores = specificity(captions, counts=NgramCounts.from_table(count_ngrams(documents)))
    expected = pairwise_self_cider(captions, documents)
    assert scores.self_cider == pytest.approx(expected, abs=1e-6, nan_ok=True)


@given(caption_sets)
def test_div1_is_distinct_words_over_all_words(captions):
    words = " ".join(captions).split()
    assert specificity(iter(captions)).div1 == len(set(words)) / len(words)


def test_the_ends_of_the_scale():
    same = specificity(["the cat sat down"] * 50)
    assert (same.self_cider, same.mbleu) == pytest.approx((0, 1), abs=1e-8)
    apart = specificity(["the cat sat down", "my dog ran off"])
    assert (apart.self_cider, apart.mbleu, apart.div1) == pytest.approx((1, 0, 1))


@pytest.mark.parametrize(("captions", "div1"), [([], math.nan), (["", "?!"], math.nan), (["no no"], 0.5)])
def test_undefined_scores_are_nan(captions, div1):
    scores = specificity(captions)
    assert scores.n == len(captions)
    assert (scores.self_cider, scores.mbleu, scores.div1) == pytest.approx(
        (math.nan, math.nan, div1), nan_ok=True
    )


def test_past_the_limit_only_self_cider_is_sampled(monkeypatch):
    captions = [f"when the cat number {i % 7} meets dog {i}" + " again" * (i % 5) for i in range(40)]
    exact = specificity(captions)
    monkeypatch.setattr(self_cider, "MAX_CAPTIONS", 10)
    sampled = specificity(captions, seed=1)

    assert (exact.self_cider_n, sampled.self_cider_n, sampled.n) == (40, 10, 40)
    assert (sampled.mbleu, sampled.div1) == (exact.mbleu, exact.div1)
    sample = [captions[position] for position in self_cider.sample_positions(40, seed=1)]
    assert sampled.self_cider == specificity(sample).self_cider
    assert sampled.self_cider != specificity(captions, seed=2).self_cider


def test_a_runaway_caption_takes_memory_in_step_with_its_length():
    captions = ["ha " * 20_000] * 2 + [f"ha ha number {i}" for i in range(200)]
    NgramCounts.built_in()
    tracemalloc.start()
    specificity(captions)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1000 * 40_000


@pytest.mark.parametrize(
    ("captions", "cause"), [("a cat", "not one string"), (["a cat", None], "index 1 is NoneType")]
)
def test_anything_but_a_set_of_texts_is_refused(captions, cause):
    with pytest.raises(WisecrackError, match=cause):
        specificity(captions)


def test_counts_of_another_tokenizer_are_refused():
    with pytest.raises(WisecrackError, match="made with the ptb tokenizer"):
        specificity(["a cat", "a dog"], counts=NgramCounts.built_in("ptb"))


@pytest.mark.skipif(shutil.which("java") is None, reason="the ptb tokenizer needs Java")
def test_ptb_works_with_the_built_in_counts():
    assert specificity(["It's mine.", "It is not."], tokenizer="ptb").div1 == 5 / 6
