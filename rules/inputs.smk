# What a run starts from: pictures, reference captions and models.


rule references:
    """The rows of the captions table that name a picture."""
    output:
        table="results/references.parquet",
    log:
        "results/logs/references.log",
    params:
        job=plan.jobs.references,
    script:
        STEP


rule images:
    """Every picture, with its hash, its split and whether it can be used."""
    input:
        unpack(plan.needs.given_splits),
    output:
        table="results/images.parquet",
    log:
        "results/logs/images.log",
    threads: workflow.cores
    params:
        job=plan.jobs.images,
    script:
        STEP


rule checkpoint:
    """Download a model, or find its folder, and pin its revision."""
    output:
        table="results/checkpoints/{model}.parquet",
    log:
        "results/logs/checkpoints/{model}.log",
    params:
        job=plan.jobs.checkpoint,
    script:
        STEP
