# Tables and pages.


rule coco_ngrams:
    """In how many of COCO's pictures each n-gram occurs, which SelfCIDEr weighs by."""
    input:
        unpack(plan.needs.coco),
        records=plan.records,
    output:
        table="results/coco/ngrams.parquet",
    log:
        "results/logs/coco/ngrams.log",
    params:
        job=plan.jobs.coco_ngrams,
    script:
        STEP


rule table2:
    """Each method's scores on the pictures that every method captioned."""
    input:
        unpack(plan.needs.table2),
        images=rules.images.output.table,
        ngrams=rules.coco_ngrams.output.table,
    output:
        csv=report("results/table2.csv", caption="../resources/report/table2.rst", category="Table 2"),
        differences=report(
            "results/table2_differences.csv",
            caption="../resources/report/differences.rst",
            category="Table 2",
        ),
        table="results/table2.parquet",
    log:
        "results/logs/table2.log",
    threads: workflow.cores
    params:
        job=plan.jobs.table2,
    script:
        STEP


rule gallery:
    """Every method's captions, and the chain behind each."""
    input:
        unpack(plan.needs.gallery),
        images=rules.images.output.table,
        scores=rules.table2.output.table,
    output:
        page=report("results/gallery.html", caption="../resources/report/gallery.rst", category="Gallery"),
    log:
        "results/logs/gallery.log",
    threads: workflow.cores
    params:
        job=plan.jobs.gallery,
    script:
        STEP


rule captioned:
    """One method's captions with their reasons, ready to hand on."""
    input:
        unpack(plan.needs.captioned),
        images=rules.images.output.table,
    output:
        table="results/captioned/captions.parquet",
        csv="results/captioned/captions.csv",
        page="results/captioned/gallery.html",
    log:
        "results/logs/captioned.log",
    threads: workflow.cores
    params:
        job=plan.jobs.captioned,
    script:
        STEP
