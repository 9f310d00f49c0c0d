"""The steps that pool several methods' candidates, and that train the crowd ranker."""

import logging

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job, warned
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.datasets.ratings import fetch_ratings
from wisecrack.datasets.settings import Sources
from wisecrack.models.access import checkpoint_of
from wisecrack.prompting.rows import IS_OK, table_of
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.folds import cross_fit, save_folds
from wisecrack.ranking.crowd.learned import best_learned
from wisecrack.ranking.crowd.ratings import ranked, read_ratings, with_hashes
from wisecrack.ranking.crowd.training import train, without_pictures

log = logging.getLogger(__name__)


def ratings(job: Job, table: Tracked | None, pictures: PictureSource, sources: Sources) -> None:
    """With no `table`, the public ratings, which bring their own pictures."""
    rows = warned(read_ratings(table.path, pictures.find())) if table else ranked(fetch_ratings(sources))
    job.write(warned(with_hashes(rows, job.cache)))


def ranker(job: Job) -> None:
    ratings = job.read("ratings")
    allowed = without_pictures(ratings, job.pictures("test")["path"], job.cache)
    log.info("training on %d of %d contests", allowed["image_id"].n_unique(), ratings["image_id"].n_unique())
    trained = train(allowed, Encoder(checkpoint_of(job, "ranker"), job.cache, "auto"))
    trained.weights.save(job.outputs["weights"])
    job.write(best_learned(allowed), "learned")
    job.write_twins(trained.accuracy)


def ranker_folds(job: Job) -> None:
    encoder = Encoder(checkpoint_of(job, "ranker"), job.cache, "float32")
    heads, held_out = cross_fit(job.read("ratings"), encoder)
    save_folds(heads, job.outputs["weights"])
    job.write(held_out)


def pool(job: Job) -> None:
    """The members' distinct candidates. A picture has failed only if it has for every member."""
    files = job.by_name("members")
    for path in files.values():
        job.inherit(path)
    everything = pl.concat(
        read_artifact(path).select(
            "image_id", "caption", "resolution", "status", "reason", source=pl.lit(name)
        )
        for name, path in files.items()
    )
    wording = pl.col("caption").str.to_lowercase().str.replace_all(r"\W+", "").fill_null("")
    distinct = everything.filter(wording.is_first_distinct().over("image_id"))
    usable = distinct.filter(IS_OK | ~IS_OK.any().over("image_id"))
    numbered = usable.with_columns(index=pl.when(IS_OK).then(pl.int_range(pl.len()).over("image_id")))
    job.write(table_of(numbered.to_dicts(), ["index", "source", "resolution", "caption"]))
