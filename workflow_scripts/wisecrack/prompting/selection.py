"""Picks the best of a picture's candidates, as in step 5 of IRCoT. Every method chooses here.

A writer that has a chooser predicts each one's rating. Any other small model goes by how likely it finds
each, and a large one is shown the list and asked.
"""

from collections.abc import Sequence
from dataclasses import replace

from wisecrack.prompting.asking import Asker
from wisecrack.prompting.flaws import LONG_WORD, words
from wisecrack.prompting.forms import Choice, Form
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, answered, is_ok, picture_of

# The shipped chooser was trained on captions that continue this text, read without the adapter.
CHOOSERS_QUESTION = "Picture: {}\nIs this caption a clever joke that makes sense for the picture?\nCaption:"
# At 0 the blandest caption wins, and at 1 a plain list of what the picture shows.
GENERIC_DISCOUNT = 0.6
# Each word makes the next easier to predict, so without this a caption that rambles wins.
COST_OF_A_WORD = 0.04
# In points of score: what it costs to have every word in common with a better caption.
COST_OF_LIKENESS = 0.5


def select(rows: Sequence[Row], asker: Asker, prompt: Prompt, scene: Sequence[str] = ()) -> list[Row]:
    """Each row merged with the best of its `candidates`, and with that one's `index`.

    A model that is not shown the picture reads the columns `scene` in its place.
    """

    def form_for(row: Row) -> Form:
        return Choice(_question(row, asker, prompt, scene), _captions(row))

    if prompt.style == "stepwise":
        ordered = in_order(rows, asker, prompt, scene)
        return [{**row, **row["candidates"][0]} if is_ok(row) else row for row in ordered]
    chosen = answered(rows, asker, prompt, form_for, "caption")
    return [{**row, **row["candidates"][row["index"]]} if is_ok(row) else row for row in chosen]


def in_order(rows: Sequence[Row], asker: Asker, prompt: Prompt, scene: Sequence[str]) -> list[Row]:
    """For a stepwise prompt. The best candidate is first, and each next is good and unlike those before."""
    usable = [row for row in rows if is_ok(row)]
    if all(len(row["candidates"]) == 1 for row in usable):
        scores = [[0.0] for _ in usable]  # with nothing to choose, no model is loaded
    else:
        scores = (_rated if asker.chooser else _likely)(usable, asker, prompt, scene)
    ordered: list[Row] = [
        {**row, "candidates": [{**row["candidates"][i], "index": i} for i in _varied(_captions(row), own)]}
        for row, own in zip(usable, scores, strict=True)
    ]
    return [*(row for row in rows if not is_ok(row)), *ordered]


def _rated(rows: Sequence[Row], asker: Asker, prompt: Prompt, scene: Sequence[str]) -> list[list[float]]:
    assert asker.chooser
    asked = [(picture_of(row), CHOOSERS_QUESTION.format(_notes(row, scene)), _captions(row)) for row in rows]
    return replace(asker, model=asker.chooser, as_chat=False).score(prompt, asked)


def _likely(rows: Sequence[Row], asker: Asker, prompt: Prompt, scene: Sequence[str]) -> list[list[float]]:
    """Prefers what the model finds likely with the scene but not without."""
    asked = [(picture_of(row), _question(row, asker, prompt, scene), _captions(row)) for row in rows]
    seen = asker.score(prompt, asked)
    blind = asker.score(
        prompt.model_copy(update={"picture": False}),
        [(picture, prompt.render({}), captions) for picture, _, captions in asked],
    )
    return [
        [
            likely - GENERIC_DISCOUNT * generic - COST_OF_A_WORD * len(words(caption))
            for caption, likely, generic in zip(_captions(row), with_scene, without, strict=True)
        ]
        for row, with_scene, without in zip(rows, seen, blind, strict=True)
    ]


def _varied(captions: Sequence[str], scores: Sequence[float]) -> list[int]:
    """Two captions are alike in their long words, and in how they open."""
    marks = [
        {" ".join(own[:2]), *(word for word in own if len(word) >= LONG_WORD)} for own in map(words, captions)
    ]
    likeness = dict.fromkeys(range(len(captions)), 0.0)
    order = []
    while likeness:
        order.append(best := max(likeness, key=lambda i: scores[i] - COST_OF_LIKENESS * likeness[i]))
        likeness = {
            i: max(so_far, len(marks[i] & marks[best]) / min(len(marks[i]), len(marks[best])))
            for i, so_far in likeness.items()
            if i != best
        }
    return order


def _question(row: Row, asker: Asker, prompt: Prompt, scene: Sequence[str]) -> str:
    notes = "" if asker.sees else _notes(row, scene)
    return "\n\n".join(filter(None, [notes, prompt.render({"captions": _captions(row)})]))


def _notes(row: Row, scene: Sequence[str]) -> str:
    return " ".join(filter(None, map(row.get, scene)))


def _captions(row: Row) -> list[str]:
    return [candidate["caption"] for candidate in row["candidates"]]
