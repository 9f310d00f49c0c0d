# Past the papers: a ranker that learns from a crowd, and the method that uses it.

from pathlib import Path

from wisecrack.data.sources import PictureSource
from wisecrack.paths import RANKER_WEIGHTS, STOCK_PHRASES

RATINGS = settings.ranker.ratings if isinstance(settings.ranker.ratings, Path) else None
RATED_PICTURES = PictureSource(
    [settings.ranker.pictures or RATINGS.parent] if RATINGS else None,
    [settings.cache, settings.datasets.folder, Path("results")],
)
LEARNS_PHRASES = settings.pooled.stock_phrases == "training"


def rated_files(wildcards):
    return RATED_PICTURES.digest() if RATINGS else filled_folder("ratings")


def candidates_of_pool(method):
    return [f"candidates/{member}" for member in settings.methods[method].pool]


def candidates_on_train(method):
    members = (study.variants.on_train[member] for member in settings.methods[method].pool)
    return [f"results/candidates/{member}.parquet" for member in members]


# Download the crowd's ratings of captions, or read the user's.
use rule local_step as ratings with:
    input:
        records=plan.records,
    output:
        table="results/ratings.parquet",
    log:
        "results/logs/ratings.log",
    params:
        **call(
            "ranking.steps.ratings",
            table=tracked(RATINGS),
            pictures=RATED_PICTURES,
            sources=sources_of("ratings"),
            watched=rated_files,
        ),


# Train the ranker on the contests whose pictures this run does not test on.
use rule model_step as ranker with:
    input:
        images="results/images.parquet",
        ratings="results/ratings.parquet",
        ranker=plan.model(settings.ranker.encoder),
    output:
        table="results/ranker/accuracy.parquet",
        csv="results/ranker/accuracy.csv",
        weights="results/ranker/ranker.safetensors",
    log:
        "results/logs/ranker.log",
    params:
        **call("ranking.steps.ranker"),


# The phrases that a pool's members write for many of the train pictures.
use rule step as stock_phrases with:
    input:
        images=HUMOR.pictures,
        candidates=by("method", candidates_on_train),
    output:
        table="results/stock_phrases/{method}.parquet",
    log:
        "results/logs/stock_phrases/{method}.log",
    wildcard_constraints:
        method=any_of(settings.of_kind("pooled")),
    params:
        **call("ranking.steps.stock_phrases", watched=HUMOR.learned),


# The best of several methods' candidates.
use rule model_step as pooled with:
    input:
        images=HUMOR.pictures,
        scene=HUMOR.own(fact_of(by("method", chains.outline), "scene")),
        members=HUMOR.own(by("method", candidates_of_pool)),
        phrases="results/stock_phrases/{method}.parquet" if LEARNS_PHRASES else [],
        weights="results/ranker/ranker.safetensors" if settings.ranker.ratings else [],
        ranker=plan.model(plan.english("a pooled method", settings.ranker.encoder)),
        grounding=plan.model(settings.metrics.grounding),
        fluency=plan.model(settings.pooled.fluency),
        screen=SCREEN,
    output:
        table=HUMOR.table("captions/{method}"),
        candidates=HUMOR.table("candidates/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=any_of(settings.of_kind("pooled")),
    params:
        **call(
            "ranking.steps.pooled",
            shipped=tracked(None if settings.ranker.ratings else RANKER_WEIGHTS),
            phrases=tracked(None if LEARNS_PHRASES else STOCK_PHRASES),
            fluency_prompt=plan.prompt(settings.pooled.fluency, "fluency"),
            weights=settings.pooled.weights,
            screen_prompt=SCREEN_PROMPT,
            seed=settings.seed,
        ),
