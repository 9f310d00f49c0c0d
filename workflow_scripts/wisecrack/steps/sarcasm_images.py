import polars as pl

from wisecrack.data.manifest import build_manifest, paths_in
from wisecrack.steps.job import Job


def run(job: Job) -> None:
    """The run's own test pictures, or those of a data set."""
    if job.has("dataset"):
        listed = job.read("dataset")
        images, _ = build_manifest(paths_in(listed), listed, 0, 0, job.cache)
    else:
        images = job.read("images")
    job.write(images.filter(pl.col("split").fill_null("test") == "test"))
