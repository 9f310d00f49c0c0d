"""mBLEU and Div-1: how much a set of captions repeats its own phrases and words."""

import math

import numpy as np

from wisecrack.evaluation.ngrams import ORDERS, Floats, Integers, Mask, Ngrams

# What COCO's BLEU scorer adds to each numerator and denominator. Published values depend on them.
_NUMERATOR_EPSILON = 1e-15
_DENOMINATOR_EPSILON = 1e-9


def mbleu(ngrams: Ngrams, keep: Mask) -> float:
    """The mean BLEU-4 of each caption in `keep`, with all the others as its references."""
    lengths = ngrams.lengths[keep]
    if len(lengths) < 2 or not lengths.any():
        return math.nan
    precisions = np.ones(len(lengths))
    for uses in ngrams.orders:
        kept = keep[uses.caption]
        slot = uses.slot[kept]
        filled_by_another = np.bincount(slot)[slot] > 1
        matches = np.bincount(uses.caption[kept][filled_by_another], minlength=len(keep))[keep]
        precisions *= _ratio(matches, np.maximum(lengths - uses.order + 1, 0))
    brevity = np.exp(np.minimum(0, 1 - 1 / _ratio(lengths, _closest_other(lengths))))
    return float(np.mean(precisions ** (1 / len(ORDERS)) * brevity))


def div1(ngrams: Ngrams, keep: Mask) -> float:
    """Distinct words over all words, for the captions in `keep`."""
    unigrams = ngrams.orders[0]
    words = unigrams.ngram[keep[unigrams.caption]]
    return int(np.count_nonzero(np.bincount(words))) / len(words) if len(words) else math.nan


def _ratio(numerator: Integers, denominator: Integers | Floats) -> Floats:
    return (numerator + _NUMERATOR_EPSILON) / (denominator + _DENOMINATOR_EPSILON)


def _closest_other(lengths: Integers) -> Floats:
    """For each caption, the nearest length among the others. The shorter one wins a tie."""
    distinct, index, captions = np.unique(lengths, return_inverse=True, return_counts=True)
    shorter, longer = np.r_[-np.inf, distinct[:-1]], np.r_[distinct[1:], np.inf]
    neighbour = np.where(distinct - shorter <= longer - distinct, shorter, longer)
    closest: Floats = np.where(captions > 1, distinct, neighbour)[index]
    return closest
