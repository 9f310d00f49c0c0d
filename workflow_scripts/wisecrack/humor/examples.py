"""Training examples, made from the same prompts that the trained model is asked later."""

from collections.abc import Iterator

import polars as pl

from wisecrack.humor.prompts import Prompt
from wisecrack.humor.rows import Row, picture_of
from wisecrack.models.interface import Example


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
    # The opening is given when the model is asked, so there is nothing to learn in it.
    opening = prompt.opening if all(text.startswith(f"{prompt.opening} ") for text in answers) else ""
    question = prompt.render({**row, "count": count})
    for start in range(0, len(answers), most_answers):
        some = tuple(text.removeprefix(opening).strip() for text in answers[start : start + most_answers])
        yield Example(picture_of(row), question, some, opening)
