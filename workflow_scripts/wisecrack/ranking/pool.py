"""Sifts, scores and orders the candidates that several methods wrote."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from wisecrack.evaluation.tokenizers import tokenize
from wisecrack.models.cached import CachedModel
from wisecrack.models.embeddings import Embedder
from wisecrack.models.interface import Example
from wisecrack.prompting.rows import IS_OK, Row, failed, is_ok, picture_of, with_candidates
from wisecrack.ranking.choice import in_order
from wisecrack.ranking.phrases import StockPhrases
from wisecrack.ranking.sieve import flaw_of
from wisecrack.ranking.voice import voice

# The ranker gives junk scores far below this, and one of those would flatten all the other differences.
JUNK = -3.0


@dataclass(frozen=True)
class Judges:
    funny: Callable[[str], float]
    embedder: Embedder
    language_model: CachedModel
    fluency_prompt: str
    stock: StockPhrases


def gather(members: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """One row for each picture, with its distinct `candidates`. It fails only if every member did."""
    everything = pl.concat(
        table.select("image_id", "caption", "resolution", "status", "reason", source=pl.lit(name))
        for name, table in members.items()
    )
    wording = pl.col("caption").str.to_lowercase().str.replace_all(r"\W+", "").fill_null("")
    distinct = everything.filter(wording.is_first_distinct().over("image_id"))
    usable = distinct.filter(IS_OK | ~IS_OK.any().over("image_id")).sort("image_id", maintain_order=True)
    return with_candidates(usable, "source", "caption", "resolution")


def rank(rows: Sequence[Row], judges: Judges, weights: Mapping[str, float]) -> list[Row]:
    """Each row with its sound `candidates` in order, and the others as `dropped`."""
    sifted = [_sifted(row, judges.stock) if is_ok(row) else row for row in rows]
    usable = [row for row in sifted if is_ok(row)]
    pictures = [picture_of(row) for row in usable]
    captions = [[candidate["caption"] for candidate in row["candidates"]] for row in usable]
    fluency = judges.language_model.score(
        [Example(None, judges.fluency_prompt, tuple(own)) for own in captions]
    )
    seen = judges.embedder.pictures(pictures)

    results = [row for row in sifted if not is_ok(row)]
    for place, (row, own) in enumerate(zip(usable, captions, strict=True)):
        words = tokenize(own, "simple")
        factors = {
            "funny": [max(judges.funny(caption), JUNK) for caption in own],
            "grounding": (judges.embedder.captions(own) @ seen[place]).tolist(),
            "fluency": fluency[place],
            "freshness": [judges.stock.freshness(each) for each in words],
            "rarity": [judges.stock.rarity(each) for each in words],
            "voice": [voice(caption) for caption in own],
            "brevity": [-len(each) for each in words],
        }
        scored = [
            {**candidate, **{name: values[index] for name, values in factors.items()}}
            for index, candidate in enumerate(row["candidates"])
        ]
        results.append({**row, "candidates": in_order(scored, weights)})
    return results


def _sifted(row: Row, stock: StockPhrases) -> Row:
    judged = [{**candidate, "flaw": flaw_of(candidate["caption"], stock)} for candidate in row["candidates"]]
    if all(candidate["flaw"] for candidate in judged):
        return failed(row, "pool: every candidate was junk, a plain description or had a stock opening")
    sound, dropped = ([each for each in judged if bool(each["flaw"]) == flawed] for flawed in (False, True))
    return {**row, "candidates": sound, "dropped": dropped}
