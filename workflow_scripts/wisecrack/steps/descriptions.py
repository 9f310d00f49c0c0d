import logging
from pathlib import Path

import polars as pl

from wisecrack.data.picture_tables import read_corrections
from wisecrack.data.sources import Tracked
from wisecrack.data.store import digest
from wisecrack.humor.ircot import describe
from wisecrack.humor.prompts import Prompt
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(
    job: Job,
    description: Prompt,
    incongruity: Prompt,
    corrections: Tracked | None,
    most_train: int | None,
    seed: int,
) -> None:
    pictures = job.read("images")
    given = pl.DataFrame(schema=dict.fromkeys(["image_id", "description", "incongruity"], pl.String))
    if corrections:
        paths = {image_id: Path(path) for image_id, path in pictures.select("image_id", "path").iter_rows()}
        given, warnings = read_corrections(corrections.path, paths)
        for warning in warnings:
            log.warning(warning)
    pictures = _sampled(pictures, most_train, seed).join(given, "image_id", "left", maintain_order="left")
    job.write(describe(pictures, asker(job, "teacher", seed), description, incongruity))


def _sampled(pictures: pl.DataFrame, most_train: int | None, seed: int) -> pl.DataFrame:
    """Leave out the train pictures beyond a seeded sample, in which a new picture displaces one at most."""
    train = sorted(set(pictures.filter(split="train")["sha256"]), key=lambda sha256: digest([seed, sha256]))
    beyond = train[most_train or len(train) :]
    return pictures.filter(~pl.col("sha256").is_in(beyond).fill_null(False))
