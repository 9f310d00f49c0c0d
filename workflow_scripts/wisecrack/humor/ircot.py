"""The five steps of incongruity-resolution chain of thought (Tanaka et al., 2024, section 4.1).

Each takes a table with one row for each picture, holding `sha256`, `path` and what earlier steps found.
"""

from collections.abc import Sequence

import polars as pl

from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Example
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.flaws import words
from wisecrack.prompting.forms import Choice, Form, Lines, Listing, Statement
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, answered, is_ok, picture_of, table_of

# At 0 the blandest caption wins, and at 1 a plain list of what the picture shows.
GENERIC_DISCOUNT = 0.6
# Each word makes the next easier to predict, so without this a caption that rambles wins.
COST_OF_A_WORD = 0.04


def describe(
    pictures: pl.DataFrame, teacher: Asker, description: Prompt, incongruity: Prompt
) -> pl.DataFrame:
    """Steps 1 and 2. A `description` or `incongruity` that a row already has is kept."""
    given = pl.col("description").is_not_null() | pl.col("incongruity").is_not_null()
    rows: list[Row] = [*pictures.with_columns(corrected=given).iter_rows(named=True)]
    rows = _state(rows, teacher, description)
    rows = _state(rows, teacher, incongruity)
    return table_of(rows, ["description", "incongruity", "corrected"])


def resolve(described: pl.DataFrame, resolver: Asker, prompt: Prompt, count: int) -> pl.DataFrame:
    """Step 3: ways in which the incongruity would make sense."""

    def form_for(row: Row) -> Form:
        question = prompt.render({**row, "count": count})
        if prompt.style == "joint":
            return Listing(question, count, aligned=False)
        return Lines([question] * count, prompt.opening)

    rows = answered(described.to_dicts(), resolver, prompt, form_for, "resolution")
    return table_of(rows, ["index", "resolution"])


def write_candidates(resolved: pl.DataFrame, teacher: Asker, prompt: Prompt) -> pl.DataFrame:
    """Step 4: a caption for each of a row's `resolutions`."""

    def form_for(row: Row) -> Form:
        facts = {**row, "count": len(row["resolutions"])}
        if prompt.style == "joint":
            return Listing(prompt.render(facts), facts["count"], aligned=True)
        return Lines(
            [prompt.render(facts | {"resolution": text}) for text in row["resolutions"]], prompt.opening
        )

    rows = answered(resolved.to_dicts(), teacher, prompt, form_for, "caption")
    return table_of(_with_resolutions(rows), ["index", "resolution", "caption"])


def select(candidates: pl.DataFrame, teacher: Asker, prompt: Prompt) -> pl.DataFrame:
    """Step 5: the best of a row's `captions`."""
    rows = choose(candidates.to_dicts(), teacher, prompt)
    return table_of(_with_resolutions(rows), ["caption", "resolution"])


def choose(rows: Sequence[Row], teacher: Asker, prompt: Prompt) -> list[Row]:
    """Each row with the `index` of its best caption, and that `caption`."""

    def form_for(row: Row) -> Form:
        return Choice(prompt.render(row), row["captions"])

    if prompt.style == "joint":
        return answered(rows, teacher, prompt, form_for, "caption")
    return _best_scored(rows, teacher.model, prompt.render({}))


def _state(rows: Sequence[Row], teacher: Asker, prompt: Prompt) -> list[Row]:
    def form_for(row: Row) -> Form:
        return Statement(prompt.render(row), trim=prompt.style == "stepwise")

    known = [row for row in rows if row.get(prompt.name) is not None]
    unknown = [row for row in rows if row.get(prompt.name) is None]
    return known + answered(unknown, teacher, prompt, form_for, prompt.name)


def _best_scored(rows: Sequence[Row], model: CachedModel, question: str) -> list[Row]:
    """A small model cannot judge a list, so prefer what it finds likely with the picture but not without."""
    usable = [row for row in rows if is_ok(row)]
    seen = model.score([Example(picture_of(row), question, tuple(row["captions"])) for row in usable])
    blind = model.score([Example(None, question, tuple(row["captions"])) for row in usable])
    chosen = [row for row in rows if not is_ok(row)]
    for row, with_picture, without in zip(usable, seen, blind, strict=True):
        scores = [
            likely - GENERIC_DISCOUNT * generic - COST_OF_A_WORD * len(words(caption))
            for caption, likely, generic in zip(row["captions"], with_picture, without, strict=True)
        ]
        best = scores.index(max(scores))
        chosen.append({**row, "index": best, "caption": row["captions"][best]})
    return chosen


def _with_resolutions(rows: Sequence[Row]) -> list[Row]:
    return [{**row, "resolution": row["resolutions"][row["index"]]} if is_ok(row) else row for row in rows]
