"""The steps that list a run's pictures and captions, divide them into shards, and merge those again."""

import json
from dataclasses import replace

import polars as pl

from wisecrack.data.artifacts import read_provenance, write_artifact
from wisecrack.data.atomic import replacing
from wisecrack.data.job import Job, warned
from wisecrack.data.manifest import build_manifest, paths_in
from wisecrack.data.picture_tables import read_references
from wisecrack.data.shards import shard_names, shard_of, within_sample
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.data.store import digest
from wisecrack.errors import WisecrackError
from wisecrack.progress import progress_bar


def references(job: Job, source: PictureSource, table: Tracked | None) -> None:
    if table is None:
        raise WisecrackError("this target needs reference captions; name a table with --config captions=FILE")
    job.write(warned(read_references(table.path, source.find())))


def images(job: Job, source: PictureSource | None, train: float, dev: float) -> None:
    """With no `source`, the pictures are those of the data sets, which the references list."""
    given_splits = job.read("references") if job.has("references") else None
    pictures = source.find() if source else paths_in(job.read("references"))
    with progress_bar(len(pictures)) as bar:
        job.write(warned(build_manifest(pictures, given_splits, train, dev, job.cache, bar.update)))


def shards(job: Job, groups: dict[str, str], size: int, most_train: int | None, seed: int) -> None:
    """`groups` maps the name of a group of shards to its split. The index has digests of their contents."""
    job.seed = seed if most_train else None  # only the sample is random
    images = job.read("images")
    references, corrections = (
        job.read(name) if job.has(name) else images.select("image_id").clear()
        for name in ("references", "corrections")
    )

    def rows_of(table: pl.DataFrame, pictures: pl.DataFrame) -> str:
        # In the table's order, which breaks ties between captions and orders the training examples.
        return digest(table.join(pictures, "image_id", "semi", maintain_order="left").write_csv())

    sampled = within_sample(images, most_train, seed)
    shards: dict[str, pl.DataFrame] = {}
    for group, split in groups.items():
        pictures = sampled.filter(pl.col("split").fill_null("test") == split)
        names = shard_names(group, pictures.height, size)
        parts = pictures.with_columns(shard=shard_of(names))
        shards |= {name: parts.filter(shard=name) for name in names}

    learned = images.filter(pl.col("split") != "test")
    index = {
        "shards": {
            name: digest([pictures.rows(), rows_of(corrections, pictures)])
            for name, pictures in shards.items()
        },
        "captions": {name: rows_of(references, pictures) for name, pictures in shards.items()},
        "learned": digest([learned.rows(), rows_of(references, learned)]),
    }
    with replacing(job.outputs["index"]) as draft:
        draft.write_text(json.dumps(index), encoding="utf-8")
    assigned = pl.concat(shards.values()).select("image_id", "shard")
    job.write(images.join(assigned, "image_id", "left", maintain_order="left"))


def merge(job: Job) -> None:
    """The whole says what made it as its shards do, so that a reader need not know that there were any."""
    table = job.read("shards").sort("image_id", maintain_order=True)
    provenance = read_provenance(job.files("shards")[0])
    assert provenance
    whole = replace(provenance, models=job.models, inputs=job.provenance().inputs)
    job.write_trace()
    write_artifact(table, job.outputs["table"], whole)
