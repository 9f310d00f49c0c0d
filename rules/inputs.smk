# What a run starts from: pictures and reference captions.


rule references:
    """The rows of the captions table that name a picture, or those of the data sets."""
    input:
        unpack(plan.needs.datasets),
        records=plan.records,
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
        records=plan.records,
    output:
        table="results/images.parquet",
    log:
        "results/logs/images.log",
    threads: workflow.cores
    params:
        job=plan.jobs.images,
    script:
        STEP
