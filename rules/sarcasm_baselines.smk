# What EGRM is compared with.


rule sc_r3:
    """The reversed caption, and a sentence from a corpus about its consequence."""
    input:
        unpack(plan.sarcasm.needs_model("contradiction")),
        lexicons=rules.lexicons.output.table,
        consequences=rules.consequences.output.table,
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=plan.sarcasm.methods("r3"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.sc_r3,
    script:
        STEP


rule sc_mts:
    """The four stages of MTS, on today's models."""
    input:
        unpack(plan.sarcasm.needs_model("rewriter")),
        unpack(plan.sarcasm.needs_sentiment_classifier),
        lexicons=rules.lexicons.output.table,
        first_sentences=rules.first_sentences.output.table,
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=plan.sarcasm.methods("mts"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.sc_mts,
    script:
        STEP


rule sarcasm_pairs:
    """Pictures with sarcastic captions to learn from, less any that the table is scored on."""
    input:
        unpack(plan.sarcasm.needs_pairs),
        held_out=rules.sarcasm_images.output.table,
    output:
        table="results/sarcasm/pairs/captions.parquet",
        images="results/sarcasm/pairs/images.parquet",
    log:
        "results/logs/sarcasm/pairs.log",
    conda:
        ENV
    threads: plan.for_pictures.threads
    resources:
        **plan.for_pictures.resources,
    params:
        job=plan.sarcasm.pairs,
    script:
        STEP


rule tuned_sarcasm:
    """A caption from the captioner that learned from those."""
    input:
        unpack(plan.sarcasm.needs_adapter),
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=plan.sarcasm.methods("tuned"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.tuned,
    script:
        STEP
