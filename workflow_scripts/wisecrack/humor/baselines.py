"""Captions that do not come from IRCoT."""

import polars as pl

from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Lines, Reasoned, Statement
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.replies import reasoning_and_caption
from wisecrack.prompting.rows import Row, answered, failed, is_ok, table_of

COLUMNS = ["caption", "resolution"]


def ask_directly(
    pictures: pl.DataFrame, writer: Asker, prompt: Prompt, count: int | None = None
) -> pl.DataFrame:
    """One caption for each picture, or `count` different candidates."""
    questions = [prompt.render({})] * (count or 1)
    rows = answered(
        pictures.to_dicts(), writer, prompt, lambda _: Lines(questions, prompt.opening), "caption"
    )
    return table_of(rows, ["index", "resolution", "caption"] if count else COLUMNS)


def reason_then_caption(
    pictures: pl.DataFrame, writer: Asker, prompt: Prompt, conclusion: Prompt | None
) -> pl.DataFrame:
    """Table 1's chain of thought. One reply ends in the caption, unless a `conclusion` asks for it apart."""
    question = prompt.render({})
    if conclusion:
        rows = answered(
            pictures.to_dicts(), writer, prompt, lambda _: Statement(question, trim=True), "reasoning"
        )
        rows = answered(
            rows,
            writer,
            conclusion,
            lambda row: Lines([conclusion.render(row)], conclusion.opening),
            "caption",
        )
    else:
        rows = answered(pictures.to_dicts(), writer, prompt, lambda _: Reasoned(question), "reply")
        rows = [{**row, **reasoning_and_caption(row["reply"])} if is_ok(row) else row for row in rows]
    return table_of(rows, [*COLUMNS, "reasoning"])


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
