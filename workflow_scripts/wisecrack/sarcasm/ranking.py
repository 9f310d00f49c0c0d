"""EGRM's comprehensive ranking (Equation 2): relation to the picture, sarcasticness and grammaticality."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from wisecrack.models.classifier import Classifier
from wisecrack.models.embeddings import Embedder
from wisecrack.prompting.rows import IS_OK, Row, failed, picture_of, table_of
from wisecrack.sarcasm.contradiction import contradiction
from wisecrack.sarcasm.grammar import Grammar

CLIPSCORE_WEIGHT = 2.5
# SigLIP's cosines can be negative, and a factor of 0 would make the other two count for nothing.
FLOOR = 1e-3
FACTORS = ("relation", "sarcasticness", "grammaticality")


def clipscore_prefix(embedder: Embedder) -> str:
    """CLIPScore is defined with these words before the caption."""
    return "A photo depicts " if embedder.is_clip else ""


def shortlist(drafts: Sequence[pl.DataFrame], most: int) -> pl.DataFrame:
    """Each picture's first distinct drafts without a flaw, from the writers in turn."""
    sound = pl.concat(
        table.filter(IS_OK, pl.col("flaw").is_null()).with_columns(
            turn=pl.int_range(pl.len()).over("image_id")
        )
        for table in drafts
    )
    distinct = sound.sort("image_id", "turn", maintain_order=True).unique(
        ["image_id", "second_sentence"], keep="first", maintain_order=True
    )
    return distinct.with_columns(index=pl.int_range(pl.len()).over("image_id")).filter(pl.col("index") < most)


def with_factors(rows: Sequence[Row], embedder: Embedder, nli: Classifier, grammar: Grammar) -> list[Row]:
    """The rows hold a picture and both sentences."""
    firsts, seconds = ([row[name] for row in rows] for name in ("first_sentence", "second_sentence"))
    pairs = list(zip(firsts, seconds, strict=True))
    captions = [" ".join(pair) for pair in pairs]
    cosines = np.sum(
        embedder.pictures([picture_of(row) for row in rows])
        * embedder.captions([clipscore_prefix(embedder) + text for text in captions]),
        axis=1,
    )
    factors = zip(
        CLIPSCORE_WEIGHT * np.maximum(cosines, FLOOR, dtype=float),
        contradiction(nli, pairs),
        # The first sentence is the same in all of a picture's candidates.
        1 / np.array(grammar.perplexities(seconds, context=firsts)),
        strict=True,
    )
    return [
        {**row, "caption": caption, **dict(zip(FACTORS, values, strict=True))}
        for row, caption, values in zip(rows, captions, factors, strict=True)
    ]


def candidates_table(scored: Sequence[Row], drafts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """A picture with no candidate left is a failed row."""
    served = {row["image_id"] for row in scored}
    pictures = pl.concat(drafts).sort(IS_OK).unique("image_id", keep="first").iter_rows(named=True)
    rest = [
        failed(row, row["reason"] or "second sentence: each one had a flaw; see results/sarcasm/drafts")
        for row in pictures
        if row["image_id"] not in served
    ]
    return table_of([*scored, *rest], ["index", "writer", "keywords", "second_sentence", "caption", *FACTORS])


def ranked(candidates: pl.DataFrame, powers: Mapping[str, float]) -> pl.DataFrame:
    """Each picture's candidates, best first. `score` is the logarithm of the product."""
    score = pl.sum_horizontal(powers[name] * pl.col(name).clip(1e-30).log() for name in FACTORS)
    scored = candidates.with_columns(score=pl.when(IS_OK).then(score))
    return scored.sort("image_id", "score", "index", descending=[False, True, False])
