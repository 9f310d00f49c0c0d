# The tokens that make a resolution generic (IRCoT, section 4.2).


rule coco_tokens:
    """The share of COCO's pictures whose captions use each token of a model."""
    input:
        unpack(plan.needs.coco),
        checkpoint=rules.checkpoint.output.table,
    output:
        table="results/coco/tokens/{model}.parquet",
    log:
        "results/logs/coco/tokens/{model}.log",
    params:
        job=plan.jobs.coco_tokens,
    script:
        STEP


rule resolution_dataset:
    """The teacher's resolutions for the train and dev pictures."""
    input:
        unpack(plan.needs.teacher),
        images=rules.images.output.table,
        descriptions="results/descriptions.parquet",
    output:
        table="results/resolution_dataset.parquet",
    log:
        "results/logs/resolution_dataset.log",
    threads: workflow.cores
    params:
        job=plan.jobs.resolution_dataset,
    script:
        STEP


rule penalty_tokens:
    """The weight of each penalty token of a model."""
    input:
        unpack(plan.needs.penalty_source),
        checkpoint=rules.checkpoint.output.table,
    output:
        table="results/penalty_tokens/{model}.parquet",
    log:
        "results/logs/penalty_tokens/{model}.log",
    params:
        job=plan.jobs.penalty_tokens,
    script:
        STEP
