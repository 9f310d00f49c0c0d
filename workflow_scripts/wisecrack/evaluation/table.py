"""Several methods' captions for the same pictures, side by side."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from wisecrack.errors import WisecrackError
from wisecrack.evaluation.grounding import Embeddings, grounding_of_subsets
from wisecrack.evaluation.intervals import Estimate, jackknife_subsets, mean_of
from wisecrack.evaluation.metrics import LENGTH, METRICS, TEXT_METRICS
from wisecrack.evaluation.ngram_counts import NgramCounts, counts_for
from wisecrack.evaluation.ngrams import Ngrams
from wisecrack.evaluation.overlap import div1, mbleu
from wisecrack.evaluation.self_cider import cider_matrix, sample_positions, self_cider
from wisecrack.evaluation.tokenizers import Tokenizer, tokenize

SCORES_SCHEMA = pl.Schema(
    dict.fromkeys(["method"], pl.String)
    | dict.fromkeys([*TEXT_METRICS, LENGTH.name, *METRICS], pl.Float64)
    | {f"{metric}_{end}": pl.Float64 for metric in METRICS for end in ("low", "high")}
)
DIFFERENCES_SCHEMA = pl.Schema(
    dict.fromkeys(["method", "baseline", "metric"], pl.String)
    | dict.fromkeys(["difference", "low", "high"], pl.Float64)
)


class MethodScores:
    """Entry i of every sequence and array belongs to picture i. What is undefined is null."""

    def __init__(
        self,
        captions: Mapping[str, Sequence[str]],
        picture_embeddings: Embeddings,
        caption_embeddings: Mapping[str, Embeddings],
        tokenizer: Tokenizer = "simple",
        counts: NgramCounts | None = None,
        seed: int = 0,
    ) -> None:
        self._pictures, self._captions, self._seed = picture_embeddings, caption_embeddings, seed
        n = len(picture_embeddings)
        self.estimates: dict[str, dict[str, Estimate]] = {}
        self.mean_words: dict[str, float] = {}
        for method, texts in captions.items():
            if len(texts) != n:
                raise WisecrackError(f"Method {method!r} has {len(texts)} captions for {n} pictures")
            words = tokenize(texts, tokenizer)
            self.estimates[method] = self._estimate(method, words, counts_for(tokenizer, counts))
            self.mean_words[method] = sum(map(len, words)) / n if n else math.nan

    def scores(self) -> pl.DataFrame:
        rows = [
            {"method": method, "mean_words": self.mean_words[method], **with_intervals(estimates)}
            for method, estimates in self.estimates.items()
        ]
        return pl.DataFrame(rows, schema=SCORES_SCHEMA).fill_nan(None)

    def differences(self, baseline: str | None) -> pl.DataFrame:
        """Each other method's scores minus the baseline's, or minus the first one's if that is absent."""
        if baseline is None or baseline not in self.estimates:
            baseline = next(iter(self.estimates), "")
        rows = [
            (method, baseline, metric, difference.value, *difference.interval(-1, 1))
            for method, estimates in self.estimates.items()
            if method != baseline
            for metric in METRICS
            for difference in [estimates[metric] - self.estimates[baseline][metric]]
        ]
        return pl.DataFrame(rows, schema=DIFFERENCES_SCHEMA, orient="row").fill_nan(None)

    def relation(self, method: str, name: str) -> dict[str, float]:
        """The mean of 100 times the cosine of a picture and its caption, each cut off at 0."""
        cosines = np.sum(self._pictures * self._captions[method], axis=1, dtype=float)
        return with_intervals({name: mean_of(100 * cosines.clip(0), self._seed)}, highest=100)

    def _estimate(self, method: str, words: list[list[str]], counts: NgramCounts) -> dict[str, Estimate]:
        """One method's metrics. The subsets depend only on the size and the seed, which pairs the methods."""
        subsets = jackknife_subsets(len(words), self._seed)
        ngrams = Ngrams(words)
        sample = [words[position] for position in sample_positions(len(words), self._seed)]
        sample_subsets = jackknife_subsets(len(sample), self._seed)
        similarity = cider_matrix(Ngrams(sample), counts)
        return {
            "self_cider": Estimate(
                sample_subsets, np.array([self_cider(similarity, k) for k in sample_subsets])
            ),
            "mbleu": Estimate(subsets, np.array([mbleu(ngrams, keep) for keep in subsets])),
            "div1": Estimate(subsets, np.array([div1(ngrams, keep) for keep in subsets])),
            "grounding": Estimate(
                subsets, grounding_of_subsets(self._pictures, self._captions[method], subsets)
            ),
        }


def with_intervals(estimates: Mapping[str, Estimate], highest: float = 1) -> dict[str, float]:
    row = {}
    for metric, estimate in estimates.items():
        row[metric] = estimate.value
        row[f"{metric}_low"], row[f"{metric}_high"] = estimate.interval(0, highest)
    return row
