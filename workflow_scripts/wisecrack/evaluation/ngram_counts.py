"""In how many documents of a corpus each n-gram occurs: the source of SelfCIDEr's weights."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Self

import numpy as np
import polars as pl

from wisecrack.errors import WisecrackError
from wisecrack.evaluation.ngrams import ORDERS, Floats
from wisecrack.evaluation.tokenizers import Tokenizer, tokenize
from wisecrack.paths import NGRAM_COUNTS

SCHEMA = pl.Schema({"tokenizer": pl.String(), "ngram": pl.String(), "documents": pl.UInt32()})
# Every document contains the empty n-gram, so its row holds the size of the corpus.
_EMPTY = ""


def count_ngrams(documents: Sequence[Sequence[str]], tokenizer: Tokenizer = "simple") -> pl.DataFrame:
    """A table of `tokenizer`, `ngram` and `documents`. A document is all the captions of one image.

    An n-gram found in one document weighs the same as one found in none, and is left out.
    """
    if len(documents) < 2:
        raise WisecrackError(f"N-gram counts need the captions of at least 2 images, not {len(documents)}")
    captions = iter(tokenize([caption for document in documents for caption in document], tokenizer))
    found_in = Counter({_EMPTY: len(documents)})
    for document in documents:
        found_in.update(
            {
                " ".join(words[start : start + order])
                for words in islice(captions, len(document))
                for order in ORDERS
                for start in range(len(words) - order + 1)
            }
        )
    rows = sorted((tokenizer, ngram, count) for ngram, count in found_in.items() if count > 1)
    return pl.DataFrame(rows, schema=SCHEMA, orient="row")


@dataclass(frozen=True)
class NgramCounts:
    """A table from `count_ngrams`, ready for look-ups."""

    tokenizer: Tokenizer
    n_documents: int
    documents_with: Mapping[str, int] = field(repr=False)

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> Self:
        if missing := [column for column in SCHEMA if column not in table.columns]:
            raise WisecrackError(f"The n-gram counts lack these columns: {', '.join(missing)}")
        if table["tokenizer"].n_unique() != 1:
            raise WisecrackError("The n-gram counts must come from exactly one tokenizer")
        documents_with = dict(zip(table["ngram"].to_list(), table["documents"].to_list(), strict=True))
        if _EMPTY not in documents_with:
            raise WisecrackError("The n-gram counts lack the row that holds the number of documents")
        return cls(table["tokenizer"][0], documents_with.pop(_EMPTY), documents_with)

    @staticmethod
    @cache
    def built_in(tokenizer: Tokenizer = "simple") -> NgramCounts:
        """The counts over the 5,000 images of COCO val2017."""
        if tokenizer not in NGRAM_COUNTS:
            raise WisecrackError(f"the built-in counts are English; the {tokenizer} tokenizer needs a corpus")
        return NgramCounts.from_table(pl.read_parquet(NGRAM_COUNTS[tokenizer], glob=False))

    def weights(self, ngrams: Sequence[str]) -> Floats:
        """The inverse document frequency of each n-gram."""
        documents: Floats = np.array([self.documents_with.get(ngram, 1) for ngram in ngrams], dtype=float)
        return np.log(self.n_documents / documents)


def counts_for(tokenizer: Tokenizer, counts: NgramCounts | None) -> NgramCounts:
    """The given counts or else the built-in ones, provided that `tokenizer` made them."""
    counts = counts or NgramCounts.built_in(tokenizer)
    if counts.tokenizer != tokenizer:
        raise WisecrackError(
            f"The n-gram counts were made with the {counts.tokenizer} tokenizer, not with {tokenizer}"
        )
    return counts
