"""The n-grams of a set of captions, as arrays of integers.

CIDEr-D and BLEU both clip counts: they need min(a, b) for an n-gram that one caption has a times and another
has b times. Call the first, second, third... use of an n-gram within a caption its *slots*. Then min(a, b)
is the number of slots that both captions fill, and each metric needs one entry for each word of input.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

ORDERS = (1, 2, 3, 4)

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Occurrences:
    """Every use of an n-gram of one order. The arrays have one entry for each use."""

    order: int
    start: Integers  # where its first word is in `Ngrams.words`
    caption: Integers
    ngram: Integers  # ids count up from 0
    count: Integers  # how often this caption has this n-gram
    slot: Integers  # ids, shared between captions


class Ngrams:
    """An index of tokenized captions, built once for all the metrics and all the subsets."""

    def __init__(self, captions: Sequence[Sequence[str]]) -> None:
        self.lengths = np.array([len(caption) for caption in captions], dtype=np.int64)
        self.words = [word for caption in captions for word in caption]
        self.orders: list[Occurrences] = []

        vocabulary: dict[str, int] = {}
        word = np.array([vocabulary.setdefault(text, len(vocabulary)) for text in self.words], dtype=np.int64)
        caption = np.repeat(np.arange(len(captions)), self.lengths)
        caption_end = np.cumsum(self.lengths)[caption]

        start, ngram = np.arange(len(word)), np.zeros_like(word)
        for order in ORDERS:
            fits = start + order <= caption_end[start]
            start = start[fits]
            # An n-gram is a shorter one and a word.
            ngram = _pair_ids(ngram[fits], word[start + order - 1])
            use = _pair_ids(caption[start], ngram)
            slot = _pair_ids(ngram, _earlier_equals(use))
            self.orders.append(Occurrences(order, start, caption[start], ngram, np.bincount(use)[use], slot))

    def spell(self, occurrences: Occurrences) -> list[str]:
        """The text of each distinct n-gram, in the order of their ids."""
        _, first = np.unique(occurrences.ngram, return_index=True)
        starts = occurrences.start[first].tolist()
        return [" ".join(self.words[start : start + occurrences.order]) for start in starts]


def _pair_ids(first: Integers, second: Integers) -> Integers:
    """Number the distinct pairs from 0."""
    return np.unique(first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]


def _earlier_equals(ids: Integers) -> Integers:
    """For each entry, how many before it have the same id."""
    by_id = np.argsort(ids, kind="stable")
    sizes = np.bincount(ids)
    earlier = np.empty_like(ids)
    earlier[by_id] = np.arange(len(ids)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return earlier
