# The rules that all others are made from. Each runs the function that its params name: see `Plan.call`.
# Snakemake does not pass `localrule` on, so each rule that must stay on the login node says so itself.


rule step:
    log:
        "results/logs/step.log",
    conda:
        ENV
    script:
        STEP


use rule step as picture_step with:
    threads: plan.for_pictures.threads
    resources:
        **plan.for_pictures.resources,


use rule step as model_step with:
    threads: plan.for_inference.threads
    resources:
        **plan.for_inference.resources,


use rule step as training_step with:
    threads: plan.for_training.threads
    resources:
        **plan.for_training.resources,
