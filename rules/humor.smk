# The five steps of IRCoT.


rule descriptions:
    """Steps 1 and 2: what each picture shows, and what is odd about it."""
    input:
        unpack(plan.humor.needs_teacher),
    output:
        table=HUMOR.table("descriptions"),
    log:
        HUMOR.log("descriptions"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.descriptions,
    script:
        STEP


rule resolution_dataset:
    """Step 3 by the teacher, for the train and dev pictures: what penalties and resolvers learn from."""
    input:
        unpack(plan.humor.needs_teacher),
        descriptions=rules.descriptions.output.table,
    output:
        table=HUMOR.table("resolution_dataset"),
    log:
        HUMOR.log("resolution_dataset"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.resolution_dataset,
    script:
        STEP


rule resolutions:
    """Step 3, the one in which the IRCoT methods differ."""
    input:
        unpack(plan.humor.needs_writer),
        descriptions=rules.descriptions.output.table,
    output:
        table=HUMOR.table("resolutions/{method}"),
    log:
        HUMOR.log("resolutions/{method}"),
    wildcard_constraints:
        method=plan.humor.methods("ircot"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.resolutions,
    script:
        STEP


rule candidates:
    """Step 4: a caption for each resolution."""
    input:
        unpack(plan.humor.needs_teacher),
        descriptions=rules.descriptions.output.table,
        resolutions=rules.resolutions.output.table,
    output:
        table=HUMOR.table("candidates/{method}"),
    log:
        HUMOR.log("candidates/{method}"),
    wildcard_constraints:
        method=plan.humor.methods("ircot"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.candidates,
    script:
        STEP


rule selection:
    """Step 5: the best candidate."""
    input:
        unpack(plan.humor.needs_teacher),
        candidates=rules.candidates.output.table,
    output:
        table=HUMOR.table("captions/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=plan.humor.methods("ircot"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.selection,
    script:
        STEP


rule offensiveness:
    """Section 7: a rating of each caption, with and without the steps behind it."""
    input:
        unpack(plan.humor.needs_teacher),
        unpack(plan.humor.needs_rated),
        descriptions=rules.descriptions.output.table,
    output:
        table=HUMOR.table("offensiveness"),
    log:
        HUMOR.log("offensiveness"),
    conda:
        ENV
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,
    params:
        job=plan.humor.offensiveness,
    script:
        STEP
