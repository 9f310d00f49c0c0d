# Models and data sets. Their files land outside results/.


include: "functions/downloads.smk"


# Download a model, or find its folder, and pin its revision.
use rule step as checkpoint with:
    input:
        records=plan.records,
    output:
        table="results/checkpoints/{model}.parquet",
    log:
        "results/logs/checkpoints/{model}.log",
    localrule: True
    params:
        **call(
            "models.steps.checkpoint", model=model_to_find, spending_cap=cap_of_model, watched=files_of_model
        ),


# Download a data set, or read the folder that the user filled, and list its captions.
use rule step as dataset with:
    input:
        records=plan.records,
    output:
        table="results/datasets/{dataset}.parquet",
    log:
        "results/logs/datasets/{dataset}.log",
    wildcard_constraints:
        dataset=any_of(get_args(SourceName)),
    localrule: True
    params:
        **call(
            "datasets.steps.dataset",
            name=by("dataset"),
            sources=by("dataset", sources_of),
            seed=settings.seed,
            watched=by("dataset", filled_folder),
        ),


# The contest's cartoons as a data set, from the ratings that bring them.
use rule step as contest with:
    input:
        ratings="results/ratings.parquet",
    output:
        table="results/datasets/contest.parquet",
    log:
        "results/logs/datasets/contest.log",
    localrule: True
    params:
        **call("datasets.steps.contest"),


# Download COCO Captions, or find it in the folder that the user filled.
use rule step as coco_download with:
    input:
        records=plan.records,
    output:
        table="results/datasets/coco.parquet",
    log:
        "results/logs/datasets/coco.log",
    localrule: True
    params:
        **call("datasets.steps.coco", sources=sources_of("coco"), watched=later(filled_folder, "coco")),
