# The humour methods that are not IRCoT.


rule direct_captions:
    """A caption from one prompt, with or without an adapter."""
    input:
        unpack(plan.humor.needs_writer),
    output:
        table=HUMOR.table("captions/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=plan.humor.methods("direct"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.direct_captions,
    script:
        STEP


rule direct_candidates:
    """Several captions from that prompt, for a pool or the screen to choose among."""
    input:
        unpack(plan.humor.needs_writer),
    output:
        table=HUMOR.table("candidates/{method}"),
    log:
        HUMOR.log("candidates/{method}"),
    wildcard_constraints:
        method=plan.humor.methods("direct"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.direct_candidates,
    script:
        STEP


rule cot_captions:
    """A caption after a plain chain of thought."""
    input:
        unpack(plan.humor.needs_writer),
    output:
        table=HUMOR.table("captions/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=plan.humor.methods("cot"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.cot_captions,
    script:
        STEP


rule reference_captions:
    """Each picture's best-scored caption in the captions table."""
    input:
        unpack(plan.humor.needs_references),
    output:
        table=HUMOR.table("captions/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=plan.humor.methods("reference"),
    conda:
        ENV
    params:
        job=plan.humor.reference_captions,
    script:
        STEP
