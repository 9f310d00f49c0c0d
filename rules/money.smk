# What hosted models cost. Neither rule calls one.


rule cost_estimate:
    """An upper estimate for Table 2, as if nothing were cached."""
    input:
        images=rules.images.output.table,
    output:
        csv="results/cost_estimate.csv",
    log:
        "results/logs/cost_estimate.log",
    params:
        job=plan.jobs.cost_estimate,
    script:
        STEP


rule cost:
    """Tokens and dollars for each step, from the ledger. Every run that spends renews this file too."""
    input:
        records=plan.records,
    output:
        csv="results/cost.csv",
    log:
        "results/logs/cost.log",
    params:
        job=plan.jobs.cost,
    script:
        STEP
