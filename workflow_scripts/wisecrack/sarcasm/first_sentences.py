"""EGRM's first sentence: a sentimental caption with its valence reversed."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from wisecrack.models.interface import Example
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Statement
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.replies import capitalised
from wisecrack.prompting.rows import Row, answered, is_ok, picture_of, table_of
from wisecrack.sarcasm.lexicon import Lexicon
from wisecrack.sarcasm.valence import reverse

_ARTICLE = re.compile(r"An? (?=\w)")
# An adjective's score before these says how much the model likes it whatever the picture.
ORDINARY_SUBJECTS = (
    "man is",
    "woman is",
    "dog is",
    "room with",
    "table with",
    "street with",
    "car is",
    "cake on",
)
SUBJECT_WORDS = 2


def first_sentences(pictures: pl.DataFrame, teacher: Asker, prompt: Prompt, lexicon: Lexicon) -> pl.DataFrame:
    """A `sentiment` that a row already has is kept."""
    rows: list[Row] = [*pictures.with_columns(given=pl.col("sentiment").is_not_null()).iter_rows(named=True)]
    question = prompt.render({})
    unknown = [row for row in rows if not row["given"]]
    asked = answered(unknown, teacher, prompt, lambda _: Statement(question, trim=True), "sentiment")
    plain = [row for row in asked if prompt.options and is_ok(row) and _wants_an_adjective(row, lexicon)]
    soured = {row["image_id"]: row for row in _with_adjectives(plain, teacher, question, prompt.options)}
    rows = [row for row in rows if row["given"]] + [soured.get(row["image_id"], row) for row in asked]
    reversed_rows = [_reversed(row, lexicon) if is_ok(row) else row for row in rows]
    return table_of(reversed_rows, ["sentiment", "given", "first_sentence", "edits"])


def as_sentence(text: str) -> str:
    text = capitalised(re.sub(r"\s+(?=[.!?,]+(?:\s|$))", "", text.strip()))
    return f"{text}." if text[-1:].isalnum() else text


def _wants_an_adjective(row: Row, lexicon: Lexicon) -> bool:
    return bool(_ARTICLE.match(row["sentiment"])) and not reverse(row["sentiment"], lexicon).edits


def _with_adjectives(rows: Sequence[Row], teacher: Asker, question: str, options: Sequence[str]) -> list[Row]:
    """Asked to complain, a small model forgets the picture. So it only judges which complaint fits best."""
    if not rows:
        return []
    rests = [_ARTICLE.sub("", row["sentiment"], count=1) for row in rows]

    def starts(subject: str) -> tuple[str, ...]:
        return tuple(f"{option} {' '.join(subject.split()[:SUBJECT_WORDS])}" for option in options)

    usual = np.mean(
        teacher.model.score([Example(None, question, starts(s)) for s in ORDINARY_SUBJECTS]), axis=0
    )
    seen = teacher.model.score(
        [Example(picture_of(row), question, starts(rest)) for row, rest in zip(rows, rests, strict=True)]
    )
    return [
        {**row, "sentiment": f"{options[int(np.argmax(scores - usual))]} {rest}"}
        for row, rest, scores in zip(rows, rests, seen, strict=True)
    ]


def _reversed(row: Row, lexicon: Lexicon) -> Row:
    reversal = reverse(as_sentence(row["sentiment"]), lexicon)
    edits = [f"{old} → {new}" for old, new in reversal.edits]
    return {**row, "first_sentence": reversal.text, "edits": edits}
