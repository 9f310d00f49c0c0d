# The table and pages of sarcastic captions.


rule sarcasm_table:
    """EGRM's Table 1, with people's ratings once there are some."""
    input:
        unpack(plan.sarcasm.needs_captions),
        images=rules.sarcasm_images.output.table,
        ngrams=rules.coco_ngrams.output.table,
    output:
        table="results/sarcasm/table1.parquet",
        csv=report("results/sarcasm/table1.csv", caption="../resources/report/table.rst", category="Tables"),
    log:
        "results/logs/sarcasm/table1.log",
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.table,
    script:
        STEP


rule sarcasm_gallery:
    """Every method's captions, and the keywords behind each."""
    input:
        unpack(plan.sarcasm.needs_captions),
        unpack(plan.sarcasm.needs_rivals),
        images=rules.sarcasm_images.output.table,
        consequences="results/sarcasm/consequences.parquet",
        scores=rules.sarcasm_table.output.table,
    output:
        page=report(
            "results/sarcasm/gallery.html", caption="../resources/report/gallery.rst", category="Gallery"
        ),
    log:
        "results/logs/sarcasm/gallery.log",
    conda:
        ENV
    threads: plan.for_pictures.threads
    resources:
        **plan.for_pictures.resources,
    params:
        job=plan.sarcasm.gallery,
    script:
        STEP


rule sarcasm_screened:
    """The captioner's best candidates that are fit to show."""
    input:
        unpack(plan.sarcasm.needs_candidates),
        unpack(plan.sarcasm.needs_screen),
    output:
        table=SARCASM.table("sarcasm/screened"),
    log:
        SARCASM.log("sarcasm/screened"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.screened,
    script:
        STEP


rule sarcasm_captioned:
    """Those captions with their keywords, ready to hand on."""
    input:
        images=rules.sarcasm_images.output.table,
        consequences="results/sarcasm/consequences.parquet",
        screened="results/sarcasm/screened.parquet",
    output:
        table="results/sarcasm/captioned/captions.parquet",
        csv="results/sarcasm/captioned/captions.csv",
        page="results/sarcasm/captioned/gallery.html",
    log:
        "results/logs/sarcasm/captioned.log",
    conda:
        ENV
    threads: plan.for_pictures.threads
    resources:
        **plan.for_pictures.resources,
    params:
        job=plan.sarcasm.captioned,
    script:
        STEP
