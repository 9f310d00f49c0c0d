# EGRM: extraction, generation and ranking.


rule sarcasm_images:
    """The pictures that get sarcastic captions."""
    input:
        unpack(plan.sarcasm.needs_source),
    output:
        table="results/sarcasm/images.parquet",
    log:
        "results/logs/sarcasm/images.log",
    conda:
        ENV
    params:
        job=plan.sarcasm.images,
    script:
        STEP


rule tags:
    """The objects in each picture."""
    input:
        unpack(plan.sarcasm.needs_model("tagger")),
    output:
        table=SARCASM.table("sarcasm/tags"),
    log:
        SARCASM.log("sarcasm/tags"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.tags,
    script:
        STEP


rule first_sentences:
    """A sentimental caption, and the same with its valence reversed."""
    input:
        unpack(plan.sarcasm.needs_teacher),
        lexicons=rules.lexicons.output.table,
    output:
        table=SARCASM.table("sarcasm/first_sentences"),
    log:
        SARCASM.log("sarcasm/first_sentences"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.first_sentences,
    script:
        STEP


rule consequences:
    """What common sense says the scene leads to."""
    input:
        unpack(plan.sarcasm.needs_model("consequence")),
        lexicons=rules.lexicons.output.table,
        first_sentences=rules.first_sentences.output.table,
    output:
        table=SARCASM.table("sarcasm/consequences"),
    log:
        SARCASM.log("sarcasm/consequences"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.consequences,
    script:
        STEP


rule drafts:
    """One writer's second sentences around one kind of keywords, each with its flaw if it has one."""
    input:
        unpack(plan.sarcasm.needs_keywords),
        lexicons=rules.lexicons.output.table,
    output:
        table=SARCASM.table("sarcasm/drafts/{keywords}/{writer}"),
    log:
        SARCASM.log("sarcasm/drafts/{keywords}/{writer}"),
    wildcard_constraints:
        keywords="both|tags|consequence",
        writer=plan.sarcasm.writers,
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.drafts,
    script:
        STEP


rule sarcasm_candidates:
    """The three factors of Equation 2, for the drafts without a flaw."""
    input:
        unpack(plan.sarcasm.needs_drafts),
        first_sentences=rules.first_sentences.output.table,
    output:
        table=SARCASM.table("sarcasm/candidates/{keywords}"),
    log:
        SARCASM.log("sarcasm/candidates/{keywords}"),
    wildcard_constraints:
        keywords="both|tags|consequence",
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.sarcasm.candidates,
    script:
        STEP


rule ranking:
    """The candidate with the highest product of factors."""
    input:
        unpack(plan.sarcasm.needs_candidates),
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=plan.sarcasm.methods("egrm"),
    localrule: True
    conda:
        ENV
    params:
        job=plan.sarcasm.ranking,
    script:
        STEP
