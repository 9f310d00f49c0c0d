"""SelfCIDEr (Wang and Chan, 2019): how many independent directions a set of captions spans."""

import math

import numpy as np
from scipy import sparse

from wisecrack.evaluation.ngram_counts import NgramCounts
from wisecrack.evaluation.ngrams import ORDERS, Floats, Integers, Mask, Ngrams

# The spectrum takes cubic time, so a larger set is scored on a sample of this size.
MAX_CAPTIONS = 4000
_LENGTH_SIGMA = 6.0


def sample_positions(n: int, seed: int) -> Integers:
    """Which of `n` captions are scored. They keep their order, on which the score depends a little."""
    return np.sort(np.random.default_rng(seed).permutation(n)[:MAX_CAPTIONS])


def cider_matrix(ngrams: Ngrams, counts: NgramCounts) -> Floats:
    """CIDEr-D, without its factor of 10, of each caption (row) against each other one (column)."""
    n = len(ngrams.lengths)
    candidates, references = [], []
    for uses in ngrams.orders:
        weight = counts.weights(ngrams.spell(uses))[uses.ngram]
        # An n-gram used c times has c entries, which sum to the (c * weight)^2 of the tf-idf vector.
        norm = np.sqrt(np.bincount(uses.caption, uses.count * weight**2))[uses.caption]
        scaled = np.divide(weight, norm, out=np.zeros_like(weight), where=norm > 0)
        places, shape = (uses.caption, uses.slot), (n, len(uses.slot))
        candidates.append(sparse.csr_array((scaled, places), shape=shape))
        references.append(sparse.csr_array((scaled * uses.count, places), shape=shape))
    similarity: Floats = (sparse.hstack(candidates) @ sparse.hstack(references).T).toarray()

    # CIDEr-D's reference code measures length in bigrams.
    lengths = np.maximum(ngrams.lengths - 1, 0)
    for row, length in zip(similarity, lengths, strict=True):
        row *= np.exp(-((lengths - length) ** 2) / (2 * _LENGTH_SIGMA**2)) / len(ORDERS)
    return similarity


def self_cider(similarity: Floats, keep: Mask) -> float:
    """The score of the captions in `keep`: 0 if all are the same, 1 if they share nothing."""
    similarity = similarity[np.ix_(keep, keep)]
    n = len(similarity)
    if n < 2 or not similarity.any():
        return math.nan
    # CIDEr-D is not symmetric. As in the metric's definition, the upper triangle stands for both.
    spectrum = np.abs(np.linalg.eigvalsh(similarity, UPLO="U"))
    spectrum /= spectrum.max()
    # Duplicates give eigenvalues of zero, whose rounding error the square root would magnify.
    spectrum = spectrum[spectrum > n * np.finfo(float).eps]
    return math.log(np.sqrt(spectrum).sum(), n)
