# Fine-tuning (IRCoT, sections 4.3 and 5.2).


rule adapter:
    """Train one LoRA adapter, and record its loss curve."""
    input:
        unpack(plan.needs.training),
        images=rules.images.output.table,
    output:
        table="results/models/{adapter}/loss.parquet",
        weights="results/models/{adapter}/adapter_model.safetensors",
        config="results/models/{adapter}/adapter_config.json",
    log:
        "results/logs/models/{adapter}.log",
    threads: workflow.cores
    params:
        job=plan.jobs.adapter,
    script:
        STEP
