"""Turns a run's captions into the questions of a task. The pages and the tables must use the same ones."""

import io
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wisecrack.data.manifest import without_copies
from wisecrack.data.pictures import load_verified
from wisecrack.data.store import digest
from wisecrack.voting.ballots import Ballot
from wisecrack.voting.tasks import Task

LONGEST_SIDE = 1280


@dataclass(frozen=True)
class Question:
    ballot: Ballot
    image_id: str
    path: Path
    captions: dict[str, str]  # by method

    def writers(self, caption: str | None) -> tuple[str, ...]:
        return tuple(method for method, text in self.captions.items() if text == caption)


def questions_of(
    task: Task, images: pl.DataFrame, captions: Mapping[str, pl.DataFrame], pictures: int | None, seed: int
) -> list[Question]:
    """One for each test picture that every method captioned, or for a sample of `pictures` of them."""
    written = {method: _written(table) for method, table in captions.items()}
    questions: dict[str, Question] = {}
    tested = without_copies(images.filter(split="test"))
    for image_id, sha256, path in tested.select("image_id", "sha256", "path").iter_rows():
        texts = {method: by_picture.get(image_id, "") for method, by_picture in written.items()}
        ballot = Ballot(task, sha256, tuple(sorted(set(texts.values()))))
        if all(texts.values()) and len(ballot.captions) >= (1 if task == "criteria" else 2):
            questions[sha256] = Question(ballot, image_id, Path(path), texts)
    # Each picture draws its own lot, so a larger sample holds the smaller one, and a new picture moves one.
    return [questions[sha256] for sha256 in sorted(questions, key=lambda s: digest([seed, s]))[:pictures]]


def preview(path: Path, sha256: str) -> bytes:
    """A JPEG made afresh from the pixels, so it carries no metadata. Its errors hold no path."""
    picture = load_verified(path, sha256, LONGEST_SIDE)
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def _written(table: pl.DataFrame) -> dict[str, str]:
    """Texts that look alike on a page are made equal, and a method's habits of spacing are hidden."""
    rows = table.filter(status="ok").select("image_id", "caption").drop_nulls().iter_rows()
    return {image_id: unicodedata.normalize("NFC", " ".join(text.split())) for image_id, text in rows}
