# Everything that needs the network, apart from hosted models. The files land outside results/.


rule checkpoint:
    """Download a model, or find its folder, and pin its revision."""
    input:
        records=plan.records,
    output:
        table="results/checkpoints/{model}.parquet",
    log:
        "results/logs/checkpoints/{model}.log",
    localrule: True
    conda:
        ENV
    params:
        job=plan.downloads.checkpoint,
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
        dataset=plan.downloads.datasets,
    localrule: True
    conda:
        ENV
    params:
        job=plan.downloads.dataset,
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
    localrule: True
    conda:
        ENV
    params:
        job=plan.downloads.coco,
    script:
        STEP


rule ratings:
    """Download the crowd's ratings of captions, or read the user's."""
    input:
        records=plan.records,
    output:
        table="results/ratings.parquet",
    log:
        "results/logs/ratings.log",
    localrule: True
    conda:
        ENV
    params:
        job=plan.downloads.ratings,
    script:
        STEP


rule lexicons:
    """Download WordNet, SentiWordNet and a part-of-speech tagger."""
    input:
        records=plan.records,
    output:
        table="results/datasets/lexicons.parquet",
    log:
        "results/logs/datasets/lexicons.log",
    localrule: True
    conda:
        ENV
    params:
        job=plan.downloads.lexicons,
    script:
        STEP


rule corpus:
    """Download the text that a CBART is trained on, or find its file."""
    input:
        records=plan.records,
    output:
        table="results/datasets/corpora/{cbart}.parquet",
    log:
        "results/logs/datasets/corpora/{cbart}.log",
    wildcard_constraints:
        cbart=plan.sarcasm.cbarts,
    localrule: True
    conda:
        ENV
    params:
        job=plan.downloads.corpus,
    script:
        STEP
