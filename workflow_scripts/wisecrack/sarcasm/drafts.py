"""Second sentences, written around keywords by any of the kinds of writer."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import polars as pl

from wisecrack.data.memo import remembered
from wisecrack.data.store import Store, digest
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.replies import capitalised, first_line
from wisecrack.prompting.rows import Row, failed, is_ok, picture_of, table_of
from wisecrack.sarcasm.keywords import Keywords, keyword_sets
from wisecrack.sarcasm.lexicon import Lexicon
from wisecrack.sarcasm.sieve import flaw_of

ROUNDS = 3
_QUESTION = re.compile(r"^((?:Who|What could|Why)\b.*)\.$")
# For each row, with its `sets` of keywords: `count` sentences for each set. The last argument is the round.
Writer = Callable[[Sequence[Row], int], list[list[list[str]]]]


class KeywordModel(Protocol):
    def write(self, keyword_sets: Sequence[Sequence[str]], count: int, seed: int) -> list[list[str]]: ...


def write_drafts(
    rows: Sequence[Row], kind: Keywords, wanted: int, writer: Writer, lexicon: Lexicon
) -> pl.DataFrame:
    """Every sentence that was written, with its `flaw` if it has one.

    A picture that has fewer than half the `wanted` number without a flaw gets another round.
    """
    waiting = []
    for row in filter(is_ok, rows):
        if sets := keyword_sets(kind, row.get("tags") or [], row.get("consequence")):
            waiting.append({**row, "sets": sets, "count": math.ceil(wanted / len(sets)), "drafts": {}})
    asked = list(waiting)
    for attempt in range(ROUNDS):
        for row, by_set in zip(waiting, writer(waiting, attempt), strict=True):
            # Taken in turns, so that the first few come from every set.
            for sentences in zip(*by_set, strict=True):
                for keywords, text in zip(row["sets"], map(_tidied, sentences), strict=True):
                    row["drafts"].setdefault(text, (keywords, flaw_of(text, keywords, lexicon)))
        waiting = [row for row in waiting if sum(not flaw for _, flaw in row["drafts"].values()) < wanted / 2]

    drafts: list[Row] = [
        {**row, "index": index, "keywords": keywords, "second_sentence": text, "flaw": flaw}
        for row in asked
        for index, (text, (keywords, flaw)) in enumerate(row["drafts"].items())
    ]
    done = {row["image_id"] for row in asked}
    rest = [row for row in rows if row["image_id"] not in done]
    drafts += [failed(row, "keywords: the picture has no tag") if is_ok(row) else row for row in rest]
    return table_of(drafts, ["index", "keywords", "second_sentence", "flaw"])


def _tidied(sentence: str) -> str:
    return capitalised(_QUESTION.sub(r"\1?", sentence))


def prompted(model: Asker, prompt: Prompt) -> Writer:
    def write(rows: Sequence[Row], attempt: int) -> list[list[list[str]]]:
        asked = [
            (
                picture_of(row),
                [prompt.render({**row, "keywords": k}) for k in row["sets"] for _ in range(row["count"])],
            )
            for row in rows
        ]
        written = []
        for row, replies in zip(rows, model.ask(prompt, asked, attempt), strict=True):
            texts = iter("" if reply.refused else first_line(reply.text) for reply in replies)
            written.append([[next(texts) for _ in range(row["count"])] for _ in row["sets"]])
        return written

    return write


def constrained(model: KeywordModel, identity: Any, seed: int, store: Store) -> Writer:
    def write(rows: Sequence[Row], attempt: int) -> list[list[list[str]]]:
        def written(missing: list[Any]) -> Iterator[list[list[str]]]:
            return (model.write(*arguments) for arguments in missing)

        asked = [
            (row["sets"], row["count"], int(digest([seed, row["sha256"], attempt])[:8], 16)) for row in rows
        ]
        return remembered(store, asked, lambda arguments: [identity, arguments], written)

    return write
