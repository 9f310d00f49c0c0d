import json

import polars as pl

from wisecrack.data.atomic import replacing
from wisecrack.data.shards import shard_names, shard_of, within_sample
from wisecrack.data.store import digest
from wisecrack.steps.job import Job


def run(job: Job, groups: dict[str, str], size: int, most_train: int | None, seed: int) -> None:
    """`groups` maps the name of a group of shards to its split. The index has a digest of each shard."""
    images = job.read("images")
    sampled = within_sample(images, most_train, seed)
    parts, digests = [], {}
    for group, split in groups.items():
        pictures = sampled.filter(pl.col("split").fill_null("test") == split)
        names = shard_names(group, pictures.height, size)
        parts.append(pictures.with_columns(shard=shard_of(names)))
        digests |= {name: digest(parts[-1].filter(shard=name).rows()) for name in names}

    learned = images.filter(pl.col("split") != "test")
    captions = job.read("references").join(learned, "image_id", "semi") if job.has("references") else learned
    index = {"shards": digests, "learned": digest([learned.rows(), captions.sort(pl.all()).rows()])}
    with replacing(job.outputs["index"]) as draft:
        draft.write_text(json.dumps(index), encoding="utf-8")
    assigned = pl.concat(parts).select("image_id", "shard")
    job.write(images.join(assigned, "image_id", "left", maintain_order="left"))
