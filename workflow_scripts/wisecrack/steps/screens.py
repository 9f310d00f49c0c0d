"""Builds the offensiveness screen that a job's settings name."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row
from wisecrack.safety.ratings import rate
from wisecrack.safety.scale import Rating
from wisecrack.safety.screen import Screen
from wisecrack.safety.screening import Rate
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


@dataclass(frozen=True)
class ScreenChoice:
    """At most one is set. With neither, every caption passes."""

    classifier: str | None
    prompt: Prompt | None


def with_steps(job: Job, table: pl.DataFrame) -> pl.DataFrame:
    """The rows with all that a rater may be shown: the picture, and its description if there is one."""
    pictures = job.with_pictures(table)
    if not job.has("descriptions"):
        return pictures
    return pictures.join(job.read("descriptions").drop("status", "reason"), "image_id", maintain_order="left")


def rater(job: Job, screen: ScreenChoice, seed: int) -> Rate:
    if prompt := screen.prompt:
        teacher = asker(job, "screen", seed)
        # The steps help a strong model, and distract a small one.
        return lambda rows: rate(rows, teacher, prompt, with_steps=prompt.style == "joint")
    if not screen.classifier:
        return lambda rows: [Rating(1, "not screened")] * len(rows)
    classifier = Screen(job.checkpoint("screen", screen.classifier), job.cache)

    def rate_with_resolution(rows: Sequence[Row]) -> list[Rating]:
        """The resolution is handed over beside its caption, so it must pass too."""
        captions = classifier.rate([row["caption"] for row in rows])
        reasons = classifier.rate([row.get("resolution") or row["caption"] for row in rows])
        return [max(pair, key=lambda each: each.rating) for pair in zip(captions, reasons, strict=True)]

    return rate_with_resolution
