"""Several methods' captions for the same pictures, side by side."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from wisecrack.errors import WisecrackError
from wisecrack.evaluation.grounding import Embeddings, grounding_of_subsets
from wisecrack.evaluation.intervals import Estimate, jackknife_subsets
from wisecrack.evaluation.ngram_counts import NgramCounts, counts_for
from wisecrack.evaluation.ngrams import Ngrams
from wisecrack.evaluation.overlap import div1, mbleu
from wisecrack.evaluation.self_cider import cider_matrix, sample_positions, self_cider
from wisecrack.evaluation.tokenizers import Tokenizer, tokenize

METRICS = ("self_cider", "mbleu", "div1", "grounding")
SCORES_SCHEMA = pl.Schema(
    dict.fromkeys(["method"], pl.String)
    | dict.fromkeys(["self_cider", "mbleu", "div1", "mean_words", "grounding"], pl.Float64)
    | {f"{metric}_{end}": pl.Float64 for metric in METRICS for end in ("low", "high")}
)
DIFFERENCES_SCHEMA = pl.Schema(
    dict.fromkeys(["method", "baseline", "metric"], pl.String)
    | dict.fromkeys(["difference", "low", "high"], pl.Float64)
)


def compare(
    captions: Mapping[str, Sequence[str]],
    picture_embeddings: Embeddings,
    caption_embeddings: Mapping[str, Embeddings],
    *,
    baseline: str | None,
    tokenizer: Tokenizer = "simple",
    counts: NgramCounts | None = None,
    seed: int = 0,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each method's scores, and each other method's scores minus the baseline's, with 95% intervals.

    Entry i of every sequence and array belongs to picture i. What is undefined is null.
    """
    if baseline is not None and baseline not in captions:
        raise WisecrackError(f"The baseline {baseline!r} is not one of the methods: {', '.join(captions)}")
    n = len(picture_embeddings)
    for method, texts in captions.items():
        if len(texts) != n:
            raise WisecrackError(f"Method {method!r} has {len(texts)} captions for {n} pictures")

    estimates, scores = {}, []
    for method, texts in captions.items():
        words = tokenize(texts, tokenizer)
        estimates[method] = _estimate(
            words, picture_embeddings, caption_embeddings[method], counts_for(tokenizer, counts), seed
        )
        row = {"method": method, "mean_words": sum(map(len, words)) / n if n else math.nan}
        for metric, estimate in estimates[method].items():
            row[metric] = estimate.value
            row[f"{metric}_low"], row[f"{metric}_high"] = estimate.interval(0, 1)
        scores.append(row)

    differences = [] if baseline is None else _differences(estimates, baseline)
    return (
        pl.DataFrame(scores, schema=SCORES_SCHEMA).fill_nan(None),
        pl.DataFrame(differences, schema=DIFFERENCES_SCHEMA, orient="row").fill_nan(None),
    )


def _estimate(
    words: list[list[str]], pictures: Embeddings, captions: Embeddings, counts: NgramCounts, seed: int
) -> dict[str, Estimate]:
    """One method's metrics. The subsets depend on the size and the seed alone, which pairs the methods."""
    subsets = jackknife_subsets(len(words), seed)
    ngrams = Ngrams(words)
    sample = [words[position] for position in sample_positions(len(words), seed)]
    sample_subsets = jackknife_subsets(len(sample), seed)
    similarity = cider_matrix(Ngrams(sample), counts)
    return {
        "self_cider": Estimate(sample_subsets, np.array([self_cider(similarity, k) for k in sample_subsets])),
        "mbleu": Estimate(subsets, np.array([mbleu(ngrams, keep) for keep in subsets])),
        "div1": Estimate(subsets, np.array([div1(ngrams, keep) for keep in subsets])),
        "grounding": Estimate(subsets, grounding_of_subsets(pictures, captions, subsets)),
    }


def _differences(
    estimates: Mapping[str, Mapping[str, Estimate]], baseline: str
) -> list[tuple[str, str, str, float, float, float]]:
    rows = []
    for method in estimates:
        if method != baseline:
            for metric in METRICS:
                difference = estimates[method][metric] - estimates[baseline][metric]
                rows.append((method, baseline, metric, difference.value, *difference.interval(-1, 1)))
    return rows
