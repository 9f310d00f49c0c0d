import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.tables import write_csv
from wisecrack.steps import gallery
from wisecrack.steps.job import Job, models_of

COLUMNS = ["image_id", "caption", "description", "incongruity", "resolution", "status", "reason"]


def run(job: Job, methods: list[gallery.Shown]) -> None:
    (path,) = job.by_name("captions").values()
    job.models |= models_of(path)
    table = read_artifact(path)
    if "descriptions" in job.inputs:
        table = table.join(job.read("descriptions"), "image_id", maintain_order="left")
    table = table.select(
        name if name in table.columns else pl.lit(None, pl.String).alias(name) for name in COLUMNS
    )
    job.write(table)
    write_csv(table, job.outputs["csv"])
    gallery.run(job, methods)
