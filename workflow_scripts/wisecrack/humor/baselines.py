"""Captions that come from no chain of thought."""

import polars as pl

from wisecrack.humor.asking import Asker
from wisecrack.humor.forms import Lines
from wisecrack.humor.prompts import Prompt
from wisecrack.humor.rows import Row, answered, failed, is_ok, table_of

COLUMNS = ["caption", "resolution"]


def ask_directly(pictures: pl.DataFrame, writer: Asker, prompt: Prompt) -> pl.DataFrame:
    question = prompt.render({})
    rows = answered(
        pictures.to_dicts(), writer, prompt, lambda _: Lines([question], prompt.opening), "caption"
    )
    return table_of(rows, COLUMNS)


def best_references(pictures: pl.DataFrame, references: pl.DataFrame) -> pl.DataFrame:
    """Each picture's best-scored caption; among equals, the first in the table. Copies share theirs."""
    ranked = references.drop_nulls("caption").sort(
        "score", descending=True, nulls_last=True, maintain_order=True
    )
    best = dict(ranked.unique("sha256", keep="first").select("sha256", "caption").iter_rows())

    def with_caption(row: Row) -> Row:
        if row["sha256"] not in best:
            return failed(row, "the captions table has none for this picture")
        return {**row, "caption": best[row["sha256"]]}

    return table_of([with_caption(row) if is_ok(row) else row for row in pictures.to_dicts()], COLUMNS)
