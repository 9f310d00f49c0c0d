"""EGRM's first sentence: a sentimental caption with its valence reversed."""

import re

import numpy as np
import polars as pl

from wisecrack.models.interface import Example
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Statement
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.replies import capitalised
from wisecrack.prompting.rows import Row, answered, is_ok, picture_of, table_of
from wisecrack.sarcasm.lexicon import Lexicon
from wisecrack.sarcasm.subjects import Subject, subject_of
from wisecrack.sarcasm.valence import reverse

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
    if prompt.options:
        asked = [_soured(row, teacher, prompt, lexicon) if is_ok(row) else row for row in asked]
    rows = [row for row in rows if row["given"]] + asked
    reversed_rows = [_reversed(row, lexicon) if is_ok(row) else row for row in rows]
    return table_of(reversed_rows, ["sentiment", "given", "first_sentence", "edits"])


def as_sentence(text: str) -> str:
    text = capitalised(re.sub(r"\s+(?=[.!?,]+(?:\s|$))", "", text.strip()))
    return f"{text}." if text[-1:].isalnum() else text


def _soured(row: Row, teacher: Asker, prompt: Prompt, lexicon: Lexicon) -> Row:
    """Asked to complain, a small model forgets the picture. So it only judges which complaint fits best."""
    subject = subject_of(row["sentiment"])
    if not subject:
        return row
    question = prompt.render({})
    options = subject.complaints(lexicon) or [option.split()[-1] for option in prompt.options]
    if reverse(subject.rest, lexicon).edits:
        return {**row, "sentiment": capitalised(subject.called())}

    def starts(rest: str) -> tuple[str, ...]:
        short = Subject("", " ".join(rest.split()[:SUBJECT_WORDS]))
        return tuple(capitalised(short.called(option)) for option in options)

    usual = teacher.model.score([Example(None, question, starts(each)) for each in ORDINARY_SUBJECTS])
    (seen,) = teacher.model.score([Example(picture_of(row), question, starts(subject.rest))])
    best = options[int(np.argmax(seen - np.mean(usual, axis=0)))]
    return {**row, "sentiment": capitalised(subject.called(best))}


def _reversed(row: Row, lexicon: Lexicon) -> Row:
    reversal = reverse(as_sentence(row["sentiment"]), lexicon)
    edits = [f"{old} → {new}" for old, new in reversal.edits]
    return {**row, "first_sentence": reversal.text, "edits": edits}
