# Tables and pages.

from functools import partial


rule table2:
    """Each method's scores on the pictures that every method captioned."""
    input:
        unpack(partial(plan.results.needs_captions, number="2")),
        unpack(plan.results.needs_grounding),
        images=rules.images.output.table,
        ngrams=rules.coco_ngrams.output.table,
    output:
        table="results/table2.parquet",
        csv=report("results/table2.csv", caption="../resources/report/table.rst", category="Tables"),
        differences_table="results/table2_differences.parquet",
        differences_csv=report(
            "results/table2_differences.csv",
            caption="../resources/report/differences.rst",
            category="Tables",
        ),
    log:
        "results/logs/table2.log",
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=partial(plan.results.table, number="2"),
    script:
        STEP


use rule table2 as table1 with:
    input:
        unpack(partial(plan.results.needs_captions, number="1")),
        unpack(plan.results.needs_grounding),
        images=rules.images.output.table,
        ngrams=rules.coco_ngrams.output.table,
    output:
        table="results/table1.parquet",
        csv=report("results/table1.csv", caption="../resources/report/table.rst", category="Tables"),
        differences_table="results/table1_differences.parquet",
        differences_csv=report(
            "results/table1_differences.csv",
            caption="../resources/report/differences.rst",
            category="Tables",
        ),
    log:
        "results/logs/table1.log",
    params:
        job=partial(plan.results.table, number="1"),


rule votes:
    """Tables 3 and 4: what people voted for."""
    input:
        unpack(plan.results.needs_captions),
        images=rules.images.output.table,
    output:
        table="results/table{number}.parquet",
        csv="results/table{number}.csv",
    log:
        "results/logs/table{number}.log",
    wildcard_constraints:
        number="3|4",
    localrule: True
    conda:
        ENV
    params:
        job=plan.results.votes,
    script:
        STEP


rule gallery:
    """Every method's captions, and the chain behind each."""
    input:
        unpack(plan.results.needs_chains),
        images=rules.images.output.table,
        scores=rules.table2.output.table,
    output:
        page=report("results/gallery.html", caption="../resources/report/gallery.rst", category="Gallery"),
    log:
        "results/logs/gallery.log",
    conda:
        ENV
    threads: plan.for_pictures.threads
    resources:
        **plan.for_pictures.resources,
    params:
        job=plan.results.gallery,
    script:
        STEP


rule screened:
    """The captioner's best candidates that are fit to show."""
    input:
        unpack(plan.results.needs_candidates),
    output:
        table=HUMOR.table("screened"),
    log:
        HUMOR.log("screened"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.results.screened,
    script:
        STEP


rule captioned:
    """Those captions with their reasons, ready to hand on."""
    input:
        unpack(plan.results.needs_story),
        images=rules.images.output.table,
        screened="results/screened.parquet",
    output:
        table="results/captioned/captions.parquet",
        csv="results/captioned/captions.csv",
        page="results/captioned/gallery.html",
    log:
        "results/logs/captioned.log",
    conda:
        ENV
    threads: plan.for_pictures.threads
    resources:
        **plan.for_pictures.resources,
    params:
        job=plan.results.captioned,
    script:
        STEP


rule cost_estimate:
    """An upper estimate of what Table 2 costs in hosted models, as if nothing were cached."""
    input:
        images=rules.images.output.table,
    output:
        csv="results/cost_estimate.csv",
    log:
        "results/logs/cost_estimate.log",
    localrule: True
    conda:
        ENV
    params:
        job=plan.results.cost_estimate,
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
    localrule: True
    conda:
        ENV
    params:
        job=plan.results.cost,
    script:
        STEP
