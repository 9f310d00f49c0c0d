import polars as pl

from wisecrack.datasets.fetching import fetch_coco
from wisecrack.datasets.settings import Sources
from wisecrack.steps.job import Job


def run(job: Job, sources: Sources) -> None:
    job.write(pl.DataFrame({"path": [str(fetch_coco(sources))]}))
