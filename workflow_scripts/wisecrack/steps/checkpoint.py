from dataclasses import asdict

import polars as pl

from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Precision
from wisecrack.steps.job import Job


def run(job: Job, source: str, revision: str | None, precision: Precision) -> None:
    checkpoint = find_checkpoint(source, revision, job.cache)
    job.write(pl.DataFrame([asdict(checkpoint) | {"precision": precision}]))
