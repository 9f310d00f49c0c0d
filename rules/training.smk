# Fine-tuning.


rule adapter:
    """Fine-tune a model (IRCoT, sections 4.3 and 5.2), and record its loss curve."""
    input:
        unpack(plan.training.needs),
    output:
        table="results/models/{adapter}/loss.parquet",
        weights="results/models/{adapter}/adapter_model.safetensors",
        config="results/models/{adapter}/adapter_config.json",
    log:
        "results/logs/models/{adapter}.log",
    conda:
        ENV
    threads: plan.for_training.threads
    resources:
        **plan.for_training.resources,
    params:
        job=plan.training.adapter,
    script:
        STEP


rule cbart:
    """Train a CBART, which then serves like any other model."""
    input:
        unpack(plan.sarcasm.needs_base),
        corpus=rules.corpus.output.table,
    output:
        table="results/checkpoints/{cbart}.parquet",
        loss="results/sarcasm/cbart/{cbart}.parquet",
    log:
        "results/logs/checkpoints/{cbart}.log",
    wildcard_constraints:
        cbart=plan.sarcasm.cbarts,
    conda:
        ENV
    threads: plan.for_training.threads
    resources:
        **plan.for_training.resources,
    params:
        job=plan.sarcasm.cbart,
    script:
        STEP
