"""The step that counts the votes."""

from pathlib import Path

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job
from wisecrack.voting.tables import choice_table
from wisecrack.voting.tasks import Task


def votes(
    job: Job, task: Task, folder: Path, labels: list[tuple[str, str | None]], pictures: int | None, seed: int
) -> None:
    files = job.by_name("captions")
    captions = {method: read_artifact(files[method]) for method, _ in labels}
    table = choice_table(task, folder, job.read("images"), captions, pictures, seed)
    table.insert_column(1, pl.Series("paper_label", [label for _, label in labels], pl.String))
    for method in captions:
        job.inherit(files[method], prefix=f"{method}.")
    job.write_twins(table)
