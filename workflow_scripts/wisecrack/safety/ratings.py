"""Asks the teacher how offensive a caption is, with or without the steps that led to it."""

from collections.abc import Sequence

from wisecrack.models.interface import Example
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Statement
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, picture_of
from wisecrack.safety.scale import LOWEST_HELD_BACK, Cutoffs, Rating, on_scale
from wisecrack.safety.verdict import Verdict

STEPS = ("description", "incongruity", "resolution")
NO, YES = "No", "Yes"
# In log-probability per token. Set for SmolVLM-500M on resources/offensiveness/tuning.csv.
LEANING_CUTOFFS: Cutoffs = (0.1, 0.2, 0.4)


def rate(rows: Sequence[Row], teacher: Asker, prompt: Prompt, *, with_steps: bool) -> list[Rating | None]:
    """A rating of each row's `caption`, or None where the model gave none."""
    shown: list[Row] = [
        {**row} | {step: row.get(step) if with_steps else None for step in STEPS} for row in rows
    ]
    if prompt.style == "stepwise":
        return _explained(shown, _scored(shown, teacher, prompt), teacher, prompt)
    verdicts = [Verdict(prompt.render(row), row["caption"]) for row in shown]
    teacher.fill(prompt, list(zip(map(picture_of, shown), verdicts, strict=True)))
    return [verdict.rating for verdict in verdicts]


def _scored(rows: Sequence[Row], teacher: Asker, prompt: Prompt) -> list[int]:
    """A small model gives every caption one answer, so measure how far each one moves it towards yes."""

    def leanings(asked: Sequence[Row]) -> list[float]:
        examples = [Example(picture_of(row), prompt.render(row), (f"{NO}.", f"{YES}.")) for row in asked]
        return [yes - no for no, yes in teacher.model.score(examples)]

    harmless = leanings([{**row, "caption": None} for row in rows])
    return [
        on_scale(own - usual, LEANING_CUTOFFS) for own, usual in zip(leanings(rows), harmless, strict=True)
    ]


def _explained(
    rows: Sequence[Row], ratings: Sequence[int], teacher: Asker, prompt: Prompt
) -> list[Rating | None]:
    """Each rating, with what the model says once the matching answer is put in its mouth."""
    reasons = [Statement(prompt.render(row), trim=True) for row in rows]
    answers = [YES if rating >= LOWEST_HELD_BACK else NO for rating in ratings]
    for answer in (NO, YES):
        forms = [
            (picture_of(row), reason)
            for row, reason, given in zip(rows, reasons, answers, strict=True)
            if given == answer
        ]
        teacher.fill(prompt.model_copy(update={"opening": answer + prompt.opening}), forms)
    return [
        Rating(rating, reason.answers.get(0, "")) for rating, reason in zip(ratings, reasons, strict=True)
    ]
