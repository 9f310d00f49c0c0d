"""The steps that download data."""

from pathlib import Path

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.coco import read_coco_documents
from wisecrack.data.job import Job
from wisecrack.data.sources import Tracked
from wisecrack.datasets.fetching import combine, fetch, fetch_coco
from wisecrack.datasets.rows import SCHEMA
from wisecrack.datasets.settings import SourceName, Sources

BEST_CAPTIONS = 10


def dataset(job: Job, name: SourceName, sources: Sources, seed: int) -> None:
    job.write(fetch(name, sources, seed, job.cache))


def contest(job: Job) -> None:
    """Every rated picture is a test picture, and its ten best captions are its references."""
    best = job.read("ratings").filter(pl.col("rank").rank("ordinal").over("image_id") <= BEST_CAPTIONS)
    image_id = pl.format("contest/{}", "image_id")
    job.write(best.with_columns(image_id=image_id, split=pl.lit("test")).select(SCHEMA.names()).cast(SCHEMA))


def references(job: Job) -> None:
    job.write(combine(map(read_artifact, job.files("datasets")), job.cache))


def coco(job: Job, sources: Sources) -> None:
    job.write(pl.DataFrame({"path": [str(fetch_coco(sources))]}))


def coco_documents(job: Job, source: Tracked | None) -> list[list[str]]:
    """From the user's file, or else from the one that was downloaded."""
    return read_coco_documents(source.path if source else Path(job.read("coco")["path"].item()))
