# The searches of IRCoT's Figures 8 to 11. Each point is a method, which the other rules make.


rule sweep_scores:
    """Each point's scores on the dev pictures that every point captioned."""
    input:
        unpack(plan.sweeps.needs_points),
        ngrams=rules.coco_ngrams.output.table,
    output:
        table="results/sweeps.parquet",
        csv="results/sweeps.csv",
        by_seed_table="results/sweeps_by_seed.parquet",
        by_seed_csv="results/sweeps_by_seed.csv",
    log:
        "results/logs/sweeps.log",
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sweeps.sweeps,
    script:
        STEP


checkpoint winners:
    """The best point of each search, which Table 2 waits for if it is to use them."""
    input:
        sweeps=rules.sweep_scores.output.table,
    output:
        index="results/winners.json",
    log:
        "results/logs/winners.log",
    localrule: True
    conda:
        ENV
    params:
        job=plan.sweeps.winners,
    script:
        STEP


rule figure:
    """One search, with intervals."""
    input:
        sweeps=rules.sweep_scores.output.table,
    output:
        plot=report("results/figures/{search}.png", category="Searches"),
    log:
        "results/logs/figures/{search}.log",
    wildcard_constraints:
        search=plan.sweeps.any_search,
    localrule: True
    conda:
        ENV
    params:
        job=plan.sweeps.figure,
    script:
        STEP


rule sweeps:
    """The table of the searches, and all their figures."""
    input:
        expand(rules.figure.output.plot, search=plan.sweeps.searches),
