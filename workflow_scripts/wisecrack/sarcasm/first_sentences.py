"""EGRM's first sentence: a sentimental caption with its valence reversed."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from wisecrack.models.interface import Example, Picture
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
        asked = _soured(asked, teacher, prompt, lexicon)
    rows = [row for row in rows if row["given"]] + asked
    reversed_rows = [_reversed(row, lexicon) if is_ok(row) else row for row in rows]
    return table_of(reversed_rows, ["sentiment", "given", "first_sentence", "edits"])


def as_sentence(text: str) -> str:
    text = capitalised(re.sub(r"\s+(?=[.!?,]+(?:\s|$))", "", text.strip()))
    return f"{text}." if text[-1:].isalnum() else text


def _soured(rows: Sequence[Row], teacher: Asker, prompt: Prompt, lexicon: Lexicon) -> list[Row]:
    """Asked to complain, a small model forgets the picture. So it only judges which complaint fits best."""
    question, general = prompt.render({}), tuple(option.split()[-1] for option in prompt.options)

    def example(picture: Picture | None, rest: str, options: tuple[str, ...]) -> Example:
        short = Subject("", " ".join(rest.split()[:SUBJECT_WORDS]))
        return Example(picture, question, tuple(capitalised(short.called(option)) for option in options))

    @cache
    def usual(options: tuple[str, ...]) -> np.ndarray:
        scores = teacher.model.score([example(None, each, options) for each in ORDINARY_SUBJECTS])
        return np.array(scores).mean(axis=0)

    plain, soured = [], {}
    for row in filter(is_ok, rows):
        if subject := subject_of(row["sentiment"], lexicon):
            if reverse(subject.called(), lexicon).edits:
                soured[row["image_id"]] = subject.called()
            else:
                plain.append((row, subject, subject.complaints(lexicon) or general))
    seen = teacher.model.score([example(picture_of(row), own.rest, options) for row, own, options in plain])
    for (row, subject, options), scores in zip(plain, seen, strict=True):
        soured[row["image_id"]] = subject.called(options[int(np.argmax(scores - usual(options)))])
    return [
        {**row, "sentiment": capitalised(soured[row["image_id"]])} if row["image_id"] in soured else row
        for row in rows
    ]


def _reversed(row: Row, lexicon: Lexicon) -> Row:
    reversal = reverse(as_sentence(row["sentiment"]), lexicon)
    edits = [f"{old} → {new}" for old, new in reversal.edits]
    return {**row, "first_sentence": reversal.text, "edits": edits}
