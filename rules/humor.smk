# The five steps of IRCoT, and its baselines. A job that may load a model takes every core, so that
# only one model is in memory at a time.


rule descriptions:
    """Steps 1 and 2: what each picture shows, and what is odd about it."""
    input:
        unpack(plan.needs.teacher),
        images=rules.images.output.table,
    output:
        table="results/descriptions.parquet",
    log:
        "results/logs/descriptions.log",
    threads: workflow.cores
    params:
        job=plan.jobs.descriptions,
    script:
        STEP


rule resolutions:
    """Step 3, the one in which the IRCoT methods differ."""
    input:
        unpack(plan.needs.writer),
        images=rules.images.output.table,
        descriptions=rules.descriptions.output.table,
    output:
        table="results/resolutions/{method}.parquet",
    log:
        "results/logs/resolutions/{method}.log",
    wildcard_constraints:
        method=plan.methods("ircot"),
    threads: workflow.cores
    params:
        job=plan.jobs.resolutions,
    script:
        STEP


rule candidates:
    """Step 4: a caption for each resolution."""
    input:
        unpack(plan.needs.teacher),
        images=rules.images.output.table,
        descriptions=rules.descriptions.output.table,
        resolutions=rules.resolutions.output.table,
    output:
        table="results/candidates/{method}.parquet",
    log:
        "results/logs/candidates/{method}.log",
    wildcard_constraints:
        method=plan.methods("ircot"),
    threads: workflow.cores
    params:
        job=plan.jobs.candidates,
    script:
        STEP


rule selection:
    """Step 5: the best candidate."""
    input:
        unpack(plan.needs.teacher),
        images=rules.images.output.table,
        candidates=rules.candidates.output.table,
    output:
        table="results/captions/{method}.parquet",
    log:
        "results/logs/captions/{method}.log",
    wildcard_constraints:
        method=plan.methods("ircot"),
    threads: workflow.cores
    params:
        job=plan.jobs.selection,
    script:
        STEP


rule direct_captions:
    """A caption from one prompt, with or without an adapter."""
    input:
        unpack(plan.needs.writer),
        images=rules.images.output.table,
    output:
        table="results/captions/{method}.parquet",
    log:
        "results/logs/captions/{method}.log",
    wildcard_constraints:
        method=plan.methods("direct"),
    threads: workflow.cores
    params:
        job=plan.jobs.direct_captions,
    script:
        STEP


rule reference_captions:
    """Each picture's best-scored caption in the captions table."""
    input:
        images=rules.images.output.table,
        references=rules.references.output.table,
    output:
        table="results/captions/{method}.parquet",
    log:
        "results/logs/captions/{method}.log",
    wildcard_constraints:
        method=plan.methods("reference"),
    params:
        job=plan.jobs.reference_captions,
    script:
        STEP
