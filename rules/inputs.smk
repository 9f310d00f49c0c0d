# What a run starts from: pictures and reference captions. And, for a large run, its shards.


rule references:
    """The rows of the captions table that name a picture, or those of the data sets."""
    input:
        unpack(plan.inputs.needs_datasets),
        records=plan.records,
    output:
        table="results/references.parquet",
    log:
        "results/logs/references.log",
    conda:
        ENV
    params:
        job=plan.inputs.references,
    script:
        STEP


rule images:
    """Every picture, with its hash, its split and whether it can be used."""
    input:
        unpack(plan.inputs.needs_given_splits),
        records=plan.records,
    output:
        table="results/images.parquet",
    log:
        "results/logs/images.log",
    conda:
        ENV
    threads: plan.for_pictures.threads
    resources:
        **plan.for_pictures.resources,
    params:
        job=plan.inputs.images,
    script:
        STEP


checkpoint shards:
    """Each picture's shard, and a digest of each shard."""
    input:
        unpack(plan.inputs.needs_manifest),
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
        job=plan.inputs.division,
    script:
        STEP


rule merge:
    """One table from its shards."""
    input:
        unpack(plan.inputs.needs_shards),
    output:
        table="results/{table}.parquet",
    log:
        "results/logs/{table}.log",
    wildcard_constraints:
        table=plan.inputs.merged,
    localrule: True
    conda:
        ENV
    params:
        job=plan.inputs.merge,
    script:
        STEP
