from pathlib import Path

import polars as pl

from wisecrack.data.manifest import build_manifest
from wisecrack.steps.job import Job


def run(job: Job) -> None:
    """The run's own test pictures, or those of a data set."""
    if job.has("dataset"):
        listed = job.read("dataset")
        pictures = {image_id: Path(path) for image_id, path in listed.select("image_id", "path").iter_rows()}
        images, _ = build_manifest(pictures, listed, 0, 0, job.cache)
    else:
        images = job.read("images")
    job.write(images.filter(pl.col("split").fill_null("test") == "test"))
