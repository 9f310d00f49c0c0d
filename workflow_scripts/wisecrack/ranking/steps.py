"""The steps of the pooled method, and of the ranker that it uses."""

import logging

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job, warned
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.datasets.ratings import fetch_ratings
from wisecrack.datasets.settings import Sources
from wisecrack.models.access import checkpoint_of, open_model
from wisecrack.models.embeddings import Embedder
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import IS_OK, is_ok, table_of
from wisecrack.prompting.steps import with_scene
from wisecrack.ranking.choice import FACTORS
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.ranker import Ranker
from wisecrack.ranking.crowd.ratings import ranked, read_ratings, with_hashes
from wisecrack.ranking.crowd.training import train, without_pictures
from wisecrack.ranking.phrases import FEWEST_PICTURES, StockPhrases, learn_phrases
from wisecrack.ranking.pool import Judges, gather, rank
from wisecrack.safety.places import first_of, placed
from wisecrack.safety.steps import rater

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
    job.write_twins(trained.accuracy)


def stock_phrases(job: Job) -> None:
    job.inherit(job.files("candidates")[0])
    written = pl.concat(
        read_artifact(path).filter(IS_OK).select("image_id", "caption") for path in job.files("candidates")
    )
    distinct = job.with_pictures(written).unique(["sha256", "caption"])
    phrases = learn_phrases(distinct["caption"].to_list(), distinct["sha256"].to_list())
    if phrases.is_empty():
        log.warning("no phrase recurs for %d training pictures, so none is avoided", FEWEST_PICTURES)
    job.write(phrases)


def pooled(
    job: Job,
    shipped: Tracked | None,
    phrases: Tracked | None,
    fluency_prompt: Prompt,
    weights: dict[str, float],
    screen_prompt: Prompt | None,
    seed: int,
) -> None:
    files = job.by_name("members")
    for path in files.values():
        job.inherit(path)
    trained = shipped.path if shipped else job.files("weights")[0]
    judges = Judges(
        Ranker(trained, checkpoint_of(job, "ranker"), job.cache).score,
        Embedder(checkpoint_of(job, "grounding"), job.cache),
        open_model(job, "fluency", "fluency")[0],
        fluency_prompt.render({}),
        StockPhrases(read_artifact(phrases.path) if phrases else job.read("phrases")),
    )
    pictures, _ = with_scene(job, gather({name: read_artifact(path) for name, path in files.items()}))
    rows = rank(pictures.to_dicts(), judges, weights)

    job.write(
        table_of(
            placed(rows, first_of, rater(job, screen_prompt, ["resolution"], seed), 1),
            ["caption", "resolution", "source"],
        )
    )
    candidates = [row for row in rows if not is_ok(row)] + [
        {**row, **candidate, "index": index}
        for row in filter(is_ok, rows)
        for index, candidate in enumerate([*row["candidates"], *row["dropped"]])
    ]
    job.write(
        table_of(candidates, ["index", "source", "resolution", "caption", "flaw", *FACTORS, "score"]),
        "candidates",
    )
