import logging

import polars as pl

from wisecrack.data.picture_tables import read_corrections
from wisecrack.data.shards import within_sample
from wisecrack.data.sources import Tracked
from wisecrack.humor.ircot import describe
from wisecrack.prompting.prompts import Prompt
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
    given = pl.DataFrame(schema=dict.fromkeys(["image_id", "description", "incongruity"], pl.String))
    if corrections:
        given, warnings = read_corrections(corrections.path, job.paths())
        for warning in warnings:
            log.warning(warning)
    pictures = within_sample(job.own_pictures(), most_train, seed)
    pictures = pictures.join(given, "image_id", "left", maintain_order="left")
    job.write(describe(pictures, asker(job, "teacher", seed), description, incongruity))
