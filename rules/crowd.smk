# Past the papers: a ranker that learns from a crowd, the method that uses it, and a judge that does not.


rule ranker:
    """Train the ranker on the contests whose pictures this run does not test on."""
    input:
        unpack(plan.crowd.needs_encoder),
        images=rules.images.output.table,
        ratings=rules.ratings.output.table,
    output:
        table="results/ranker/accuracy.parquet",
        csv="results/ranker/accuracy.csv",
        weights="results/ranker/ranker.safetensors",
    log:
        "results/logs/ranker.log",
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.crowd.ranker,
    script:
        STEP


rule stock_phrases:
    """The phrases that a pool's members write for many of the train pictures."""
    input:
        unpack(plan.crowd.needs_training_candidates),
    output:
        table="results/stock_phrases/{method}.parquet",
    log:
        "results/logs/stock_phrases/{method}.log",
    wildcard_constraints:
        method=plan.humor.methods("pooled"),
    conda:
        ENV
    params:
        job=plan.crowd.stock_phrases,
    script:
        STEP


rule pooled:
    """The best of several methods' candidates."""
    input:
        unpack(plan.crowd.needs_pool),
    output:
        table=HUMOR.table("captions/{method}"),
        candidates=HUMOR.table("candidates/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=plan.humor.methods("pooled"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.crowd.pooled,
    script:
        STEP


rule judge:
    """How often a model prefers each method to the baseline, and how often it agrees with the crowd."""
    input:
        unpack(plan.crowd.needs_contestants),
        images=rules.images.output.table,
    output:
        table="results/judge.parquet",
        csv="results/judge.csv",
    log:
        "results/logs/judge.log",
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.crowd.judge,
    script:
        STEP
