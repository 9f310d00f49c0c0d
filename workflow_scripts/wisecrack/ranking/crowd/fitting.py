"""Fits the heads. Only differences within a contest count, as in a squared loss over all its pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.sparse import vstack
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, log_expit

from wisecrack.ranking.crowd.contests import RatedContest
from wisecrack.ranking.crowd.heads import Heads
from wisecrack.ranking.crowd.text import BUCKETS

STYLE_PENALTY = 20  # times the number of features, each of unit variance
WORDING_PENALTY = 10
SENSE_PENALTY = 100
CAPTIONS_PER_JUNK = 2
_LEAST_VARIANCE = 1e-8


@dataclass(frozen=True)
class Fold:
    """Contests that are held out together. Their costly sums are taken once, for all the fits."""

    contests: list[RatedContest]

    @cached_property
    def moments(self) -> np.ndarray:
        """The products of the features with each other and, in the last column, with the merits."""
        rows = [np.column_stack([each.features, each.merits[each.sample]]) for each in self.contests]
        centred = np.vstack([block - block.mean(axis=0) for block in rows])
        return np.asarray(centred.T @ centred)[:-1]


def fit(folds: Sequence[Fold]) -> Heads:
    contests = [contest for fold in folds for contest in fold.contests]
    moments = reduce(np.add, (fold.moments.astype(np.float64) for fold in folds))
    rows = sum(len(contest.sample) for contest in contests)
    return Heads(_style(moments, rows), _wording(contests), _sense(contests))


def _style(moments: np.ndarray, rows: int) -> np.ndarray:
    gram, with_merit = moments[:, :-1], moments[:, -1]
    variances = gram.diagonal() / rows + _LEAST_VARIANCE
    penalised = gram + np.diag(STYLE_PENALTY * len(gram) * variances)
    return np.asarray(cho_solve(cho_factor(penalised), with_merit), dtype=np.float32)


def _wording(contests: list[RatedContest]) -> np.ndarray:
    phrases = vstack([contest.phrases for contest in contests], format="csr")
    sizes = np.array([len(contest.merits) for contest in contests])

    def centred(values: np.ndarray) -> np.ndarray:
        means = np.add.reduceat(values, sizes.cumsum() - sizes) / sizes
        return np.asarray(values - means.repeat(sizes), dtype=np.float32)

    def penalised_gram(weights: np.ndarray) -> np.ndarray:
        return np.asarray(phrases.T @ centred(phrases @ weights) + WORDING_PENALTY * weights)

    with_merit = phrases.T @ centred(np.concatenate([contest.merits for contest in contests]))
    weights, _ = cg(
        LinearOperator((BUCKETS, BUCKETS), penalised_gram, dtype=np.float32), with_merit, rtol=1e-3
    )
    return np.asarray(weights)


def _sense(contests: list[RatedContest]) -> np.ndarray:
    """Logistic regression of the best captions against junk."""
    captions = [contest.features[: CAPTIONS_PER_JUNK * len(contest.junk)] for contest in contests]
    rows = np.vstack([*captions, *(contest.junk for contest in contests)], dtype=np.float32)
    signs = np.where(np.arange(len(rows)) < sum(map(len, captions)), 1, -1).astype(np.float32)
    mean, spread = rows.mean(axis=0), np.sqrt(rows.var(axis=0) + _LEAST_VARIANCE)
    signed = np.column_stack([(rows - mean) / spread * signs[:, None], signs])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins, slopes = signed @ weights.astype(np.float32), np.append(weights[:-1], 0)
        value = SENSE_PENALTY * (slopes @ slopes) / 2 - log_expit(margins).sum(dtype=np.float64)
        return value, SENSE_PENALTY * slopes - expit(-margins) @ signed

    weights = minimize(loss, np.zeros(signed.shape[1]), jac=True, method="L-BFGS-B", tol=1e-4).x
    slopes = weights[:-1] / spread
    return np.append(slopes, weights[-1] - slopes @ mean).astype(np.float32)
