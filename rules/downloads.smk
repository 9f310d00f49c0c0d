# Everything that needs the network, apart from hosted models. The files land outside results/.


localrules:
    checkpoint,
    dataset,
    coco_download,


rule checkpoint:
    """Download a model, or find its folder, and pin its revision."""
    input:
        records=plan.records,
    output:
        table="results/checkpoints/{model}.parquet",
    log:
        "results/logs/checkpoints/{model}.log",
    params:
        job=plan.jobs.checkpoint,
    script:
        STEP


rule dataset:
    """Download a data set, or read the folder that the user filled, and list its captions."""
    input:
        records=plan.records,
    output:
        table="results/datasets/{dataset}.parquet",
    log:
        "results/logs/datasets/{dataset}.log",
    wildcard_constraints:
        dataset="newyorker|oxford_hic|senticap|sarcasm",
    params:
        job=plan.jobs.dataset,
    script:
        STEP


rule coco_download:
    """Download COCO Captions, or find it in the folder that the user filled."""
    input:
        records=plan.records,
    output:
        table="results/datasets/coco.parquet",
    log:
        "results/logs/datasets/coco.log",
    params:
        job=plan.jobs.coco_download,
    script:
        STEP
