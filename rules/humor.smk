# What the IRCoT paper adds to its chain: the penalty (section 4.2), fine-tuning (4.3), and the references.


include: "functions/humor.smk"


# The share of COCO's pictures whose captions use each token of a model.
use rule step as coco_tokens with:
    input:
        coco=COCO,
        tokenizer="results/checkpoints/{model}.parquet",
    output:
        table="results/coco/tokens/{model}.parquet",
    log:
        "results/logs/coco/tokens/{model}.log",
    params:
        **call(
            "humor.steps.coco_tokens",
            source=later(background, TOKEN_COUNTS),
            stop_words=tracked(study.prompts.stop_words),
        ),


# The weight of each token of a model that makes a resolution generic.
use rule step as penalty_tokens with:
    input:
        images=HUMOR.pictures if LEARNS_PENALTY else [],
        resolutions="results/resolution_dataset.parquet" if LEARNS_PENALTY else [],
        background="results/coco/tokens/{model}.parquet" if LEARNS_PENALTY else [],
        tokenizer="results/checkpoints/{model}.parquet",
    output:
        table="results/penalty_tokens/{model}.parquet",
    log:
        "results/logs/penalty_tokens/{model}.log",
    params:
        **call(
            "humor.steps.penalty",
            built_in=plan.english(
                "the built-in penalty", tracked(None if LEARNS_PENALTY else PENALTY_WORDS)
            ),
            stop_words=tracked(study.prompts.stop_words),
            opening=opening_of_resolutions,
            min_pictures=settings.penalty.min_pictures,
            literal=settings.penalty.literal,
            most_tokens=settings.penalty.most_tokens,
            watched=HUMOR.learned if LEARNS_PENALTY else None,
        ),


# Fine-tune a model, and record its loss curve.
use rule training_step as adapter with:
    input:
        unpack(training_data),
        student=plan.model(of_adapter(student)),
        penalty=plan.penalty(of_adapter(penalised_student)),
    output:
        table="results/models/{adapter}/loss.parquet",
        weights="results/models/{adapter}/adapter_model.safetensors",
        config="results/models/{adapter}/adapter_config.json",
    log:
        "results/logs/models/{adapter}.log",
    wildcard_constraints:
        adapter=any_of(settings.adapters),
    params:
        **call(
            "humor.tuning.adapter",
            name=by("adapter"),
            settings=by("adapter", settings.adapters.get),
            prompt=of_adapter(training_prompt),
            count=of_adapter(answers_asked_for),
            sees=of_adapter(student_sees),
            seed=of_adapter(settings.seed_of),
            watched=learned_pictures,
        ),


# Each picture's best-scored caption in the captions table.
use rule step as reference_captions with:
    input:
        images=HUMOR.pictures,
        references=HUMOR.references,
    output:
        table=HUMOR.table("captions/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=any_of(settings.of_kind("reference")),
    params:
        **call("humor.steps.reference_captions", watched=HUMOR.captions),


# The captions of a method that ran elsewhere, from its table.
use rule step as file_captions with:
    input:
        images=HUMOR.pictures,
    output:
        table=HUMOR.table("captions/{method}"),
        candidates=HUMOR.table("candidates/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=any_of(settings.of_kind("file")),
    params:
        **call(
            "humor.entered.file_captions", table=by("method", entered_by), of_datasets=bool(study.datasets)
        ),
