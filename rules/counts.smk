# Counts of words: the background that the metrics weigh by, and the penalty (IRCoT, section 4.2).


rule coco_ngrams:
    """In how many of COCO's pictures each n-gram occurs, which SelfCIDEr weighs by."""
    input:
        unpack(plan.counts.needs_coco),
        records=plan.records,
    output:
        table="results/coco/ngrams.parquet",
    log:
        "results/logs/coco/ngrams.log",
    conda:
        ENV
    params:
        job=plan.counts.coco_ngrams,
    script:
        STEP


rule coco_tokens:
    """The share of COCO's pictures whose captions use each token of a model."""
    input:
        unpack(plan.counts.needs_coco),
        checkpoint=rules.checkpoint.output.table,
    output:
        table="results/coco/tokens/{model}.parquet",
    log:
        "results/logs/coco/tokens/{model}.log",
    conda:
        ENV
    params:
        job=plan.counts.coco_tokens,
    script:
        STEP


rule penalty_tokens:
    """The weight of each token of a model that makes a resolution generic."""
    input:
        unpack(plan.counts.needs_penalty_source),
        checkpoint=rules.checkpoint.output.table,
    output:
        table="results/penalty_tokens/{model}.parquet",
    log:
        "results/logs/penalty_tokens/{model}.log",
    conda:
        ENV
    params:
        job=plan.counts.penalty_tokens,
    script:
        STEP
