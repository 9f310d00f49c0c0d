"""Picks the best of a picture's candidates, as in step 5 of IRCoT."""

from collections.abc import Sequence

from wisecrack.prompting.asking import Asker
from wisecrack.prompting.flaws import words
from wisecrack.prompting.forms import Choice, Form
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, answered, is_ok, picture_of

# At 0 the blandest caption wins, and at 1 a plain list of what the picture shows.
GENERIC_DISCOUNT = 0.6
# Each word makes the next easier to predict, so without this a caption that rambles wins.
COST_OF_A_WORD = 0.04


def select(rows: Sequence[Row], asker: Asker, prompt: Prompt, scene: Sequence[str] = ()) -> list[Row]:
    """Each row merged with the best of its `candidates`, and with that one's `index`.

    A model that is not shown the picture reads the columns `scene` in its place.
    """

    def question(row: Row) -> str:
        notes = "" if asker.sees else " ".join(filter(None, map(row.get, scene)))
        return "\n\n".join(filter(None, [notes, prompt.render({"captions": _captions(row)})]))

    def form_for(row: Row) -> Form:
        return Choice(question(row), _captions(row))

    if prompt.style == "joint":
        chosen = answered(rows, asker, prompt, form_for, "caption")
    else:
        usable = [row for row in rows if is_ok(row)]
        chosen = [row for row in rows if not is_ok(row)]
        chosen += _best_scored(usable, [*map(question, usable)], asker, prompt)
    return [{**row, **row["candidates"][row["index"]]} if is_ok(row) else row for row in chosen]


def _best_scored(rows: Sequence[Row], questions: Sequence[str], asker: Asker, prompt: Prompt) -> list[Row]:
    """A small model cannot judge a list, so prefer what it finds likely with the scene but not without."""
    asked = [(picture_of(row), text, _captions(row)) for row, text in zip(rows, questions, strict=True)]
    seen = asker.score(prompt, asked)
    blind = asker.score(
        prompt.model_copy(update={"picture": False}),
        [(picture, prompt.render({}), captions) for picture, _, captions in asked],
    )
    chosen: list[Row] = []
    for row, with_scene, without in zip(rows, seen, blind, strict=True):
        scores = [
            likely - GENERIC_DISCOUNT * generic - COST_OF_A_WORD * len(words(caption))
            for caption, likely, generic in zip(_captions(row), with_scene, without, strict=True)
        ]
        chosen.append({**row, "index": scores.index(max(scores))})
    return chosen


def _captions(row: Row) -> list[str]:
    return [candidate["caption"] for candidate in row["candidates"]]
