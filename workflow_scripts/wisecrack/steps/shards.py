import json

import polars as pl

from wisecrack.data.atomic import replacing
from wisecrack.data.shards import shard_names, shard_of, within_sample
from wisecrack.data.store import digest
from wisecrack.steps.job import Job


def run(job: Job, groups: dict[str, str], size: int, most_train: int | None, seed: int) -> None:
    """`groups` maps the name of a group of shards to its split. The index has digests of their contents."""
    job.seed = seed if most_train else None  # only the sample is random
    images = job.read("images")
    references = job.read("references") if job.has("references") else images.select("image_id")

    def captions_of(pictures: pl.DataFrame) -> str:
        # In the table's order, which breaks ties between captions and orders the training examples.
        return digest(references.join(pictures, "image_id", "semi", maintain_order="left").write_csv())

    sampled = within_sample(images, most_train, seed)
    shards: dict[str, pl.DataFrame] = {}
    for group, split in groups.items():
        pictures = sampled.filter(pl.col("split").fill_null("test") == split)
        names = shard_names(group, pictures.height, size)
        parts = pictures.with_columns(shard=shard_of(names))
        shards |= {name: parts.filter(shard=name) for name in names}

    learned = images.filter(pl.col("split") != "test")
    index = {
        "shards": {name: digest(pictures.rows()) for name, pictures in shards.items()},
        "captions": {name: captions_of(pictures) for name, pictures in shards.items()},
        "learned": digest([learned.rows(), captions_of(learned)]),
    }
    with replacing(job.outputs["index"]) as draft:
        draft.write_text(json.dumps(index), encoding="utf-8")
    assigned = pl.concat(shards.values()).select("image_id", "shard")
    job.write(images.join(assigned, "image_id", "left", maintain_order="left"))
