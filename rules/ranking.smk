# Past the papers: a ranker that learns from a crowd, and pools of candidates.


include: "functions/ranking.smk"


# Download the crowd's ratings of captions, or read the user's.
use rule step as ratings with:
    input:
        records=plan.records,
    output:
        table="results/ratings.parquet",
    log:
        "results/logs/ratings.log",
    localrule: True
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
        learned="results/ranker/learned.parquet",
    log:
        "results/logs/ranker.log",
    params:
        **call("ranking.steps.ranker"),


# The default judge of rated contests: five rankers, each of which leaves a fifth of them out.
use rule model_step as ranker_folds with:
    input:
        ratings="results/ratings.parquet",
        ranker=plan.model(settings.ranker.encoder),
    output:
        table="results/ranker/held_out.parquet",
        weights="results/ranker/folds.safetensors",
    log:
        "results/logs/ranker_folds.log",
    params:
        **call("ranking.steps.ranker_folds"),


# Several methods' candidates together. The rule `selection` chooses among them.
use rule step as pooled with:
    input:
        members=HUMOR.own(by("method", candidates_of_pool)),
    output:
        table=HUMOR.table("candidates/{method}"),
    log:
        HUMOR.log("candidates/{method}"),
    wildcard_constraints:
        method=any_of(settings.of_kind("pooled")),
    params:
        **call("ranking.steps.pool"),
