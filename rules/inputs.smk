# What a run starts from: pictures and reference captions. And, for a large run, its shards.


include: "functions/inputs.smk"


# The rows of the captions table that name a picture, or those of the data sets.
use rule step as references with:
    input:
        datasets=expand("results/datasets/{name}.parquet", name=study.datasets),
        records=plan.records,
    output:
        table="results/references.parquet",
    log:
        "results/logs/references.log",
    params:
        **REFERENCES_STEP,


# Every picture, with its hash, its split and whether it can be used.
use rule picture_step as images with:
    input:
        references=REFERENCES if study.has_references else [],
        records=plan.records,
    output:
        table="results/images.parquet",
    log:
        "results/logs/images.log",
    params:
        **call(
            "data.steps.images",
            source=study.pictures,
            train=settings.splits.train,
            dev=settings.splits.dev,
            watched=listing_and_checkpoints,
        ),


# Each picture's shard, and a digest of each shard.
checkpoint shards:
    input:
        images=by("paper", IMAGES.get),
        references=by("paper", captions_to_shard),
        corrections=by("paper", corrections_to_shard),
    output:
        table="results/shards/{paper}.parquet",
        index="results/shards/{paper}.json",
    log:
        "results/logs/shards/{paper}.log",
    wildcard_constraints:
        paper="humor|sarcasm",
    localrule: True
    conda:
        ENV
    params:
        **call(
            "data.steps.shards",
            groups=by("paper", GROUPS.get),
            size=settings.shard_size,
            most_train=settings.resolution_pictures,
            seed=settings.seed,
        ),
    script:
        STEP
