"""The steps that download data."""

from pathlib import Path

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.coco import read_coco_documents
from wisecrack.data.job import Job
from wisecrack.data.sources import Tracked
from wisecrack.datasets.fetching import combine, fetch, fetch_coco
from wisecrack.datasets.settings import SourceName, Sources


def dataset(job: Job, name: SourceName, sources: Sources, seed: int) -> None:
    job.write(fetch(name, sources, seed, job.cache))


def references(job: Job) -> None:
    job.write(combine(map(read_artifact, job.files("datasets")), job.cache))


def coco(job: Job, sources: Sources) -> None:
    job.write(pl.DataFrame({"path": [str(fetch_coco(sources))]}))


def coco_documents(job: Job, source: Tracked | None) -> list[list[str]]:
    """From the user's file, or else from the one that was downloaded."""
    return read_coco_documents(source.path if source else Path(job.read("coco")["path"].item()))
