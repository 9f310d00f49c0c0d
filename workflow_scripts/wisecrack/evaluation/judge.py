"""A model's verdict on which of two captions is funnier, asked in both orders."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.stats import binomtest

from wisecrack.models.interface import Example, Picture
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Choice
from wisecrack.prompting.prompts import Prompt

Pair = tuple[Picture, str, str]


def preferences(pairs: Sequence[Pair], judge: Asker, prompt: Prompt) -> list[float]:
    """1 if the first caption wins, 0 if the second does, 0.5 for a tie, and NaN without both answers."""
    contested = [pair for pair in pairs if pair[1] != pair[2]]
    orders = [(picture, order) for picture, *two in contested for order in (two, two[::-1])]
    questions = [(picture, prompt.render({"captions": order})) for picture, order in orders]
    if prompt.style == "stepwise":
        # A small model names the same place whatever is in it, but how surely it does so still varies.
        scores = judge.model.score(
            [Example(*question, prompt.options, prompt.opening) for question in questions]
        )
        leanings = [first - second for first, second in scores]
    else:
        forms = [Choice(text, order) for (_, text), (_, order) in zip(questions, orders, strict=True)]
        judge.fill(prompt, [(picture, form) for (picture, _), form in zip(orders, forms, strict=True)])
        leanings = [1 - 2 * next(iter(form.answers), math.nan) for form in forms]
    verdicts = dict(
        zip(contested, (1 + np.sign(np.subtract(leanings[::2], leanings[1::2]))) / 2, strict=True)
    )
    return [float(verdicts.get(pair, 0.5)) for pair in pairs]


def share_won(outcomes: Sequence[float], name: str) -> dict[str, float | None]:
    """A tie counts as half a win. The interval is Wilson's, which ties can only make too wide."""
    if not (outcomes := [outcome for outcome in outcomes if not math.isnan(outcome)]):
        return dict.fromkeys([name, f"{name}_low", f"{name}_high"])
    wins, count = sum(outcomes), len(outcomes)
    low = binomtest(int(np.floor(wins)), count).proportion_ci(method="wilson").low
    high = binomtest(int(np.ceil(wins)), count).proportion_ci(method="wilson").high
    return {name: wins / count, f"{name}_low": float(low), f"{name}_high": float(high)}
