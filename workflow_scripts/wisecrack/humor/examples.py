"""Training examples, made from the same prompts that the trained model is asked later."""

from collections.abc import Iterator

import polars as pl

from wisecrack.models.interface import Example
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, picture_of


def training_examples(pictures: pl.DataFrame, prompt: Prompt, count: int, most_answers: int) -> list[Example]:
    """Examples from rows that hold a picture, the prompt's variables and a list of `answers`.

    They follow the order of the content, so that renaming a file trains nothing again.
    """
    rows = pictures.unique("sha256", keep="first").sort("sha256").iter_rows(named=True)
    return [example for row in rows for example in _examples(row, prompt, count, most_answers)]


def _examples(row: Row, prompt: Prompt, count: int, most_answers: int) -> Iterator[Example]:
    answers: list[str] = row["answers"]
    if prompt.style == "joint" and prompt.name == "trained_resolutions":
        count = len(answers)
        answers = ["\n".join(f"{number}. {text}" for number, text in enumerate(answers, start=1))]
    question = prompt.render({**row, "count": count})
    answers = [_after(prompt.opening, text) for text in answers]
    for start in range(0, len(answers), most_answers):
        yield Example(picture_of(row), question, tuple(answers[start : start + most_answers]), prompt.opening)


def _after(opening: str, text: str) -> str:
    """The text as it follows the opening, which is given when the model is asked and so is not learned."""
    if text.startswith(opening):
        return text.removeprefix(opening).strip()
    return text[0].lower() + text[1:]
