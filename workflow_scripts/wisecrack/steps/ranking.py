import polars as pl

from wisecrack.sarcasm.ranking import ranked
from wisecrack.steps.job import Job


def run(job: Job, weights: dict[str, float]) -> None:
    best = ranked(job.read("candidates"), weights).unique("image_id", keep="first", maintain_order=True)
    job.write(
        best.select(
            "image_id", "caption", pl.exclude("image_id", "caption", "status", "reason"), "status", "reason"
        )
    )
