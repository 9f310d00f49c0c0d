# The rules that all others are made from. Each runs the function that its params name: see `Plan.call`.


rule step:
    log:
        "results/logs/step.log",
    conda:
        ENV
    script:
        STEP


use rule step as local_step with:
    localrule: True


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
