# The inputs and params that ../humor.smk works out.

from pathlib import Path

from wisecrack.paths import PENALTY_WORDS, TOKEN_COUNTS

COCO = "results/datasets/coco.parquet" if settings.coco_captions == "download" else []
LEARNS_PENALTY = settings.penalty.source == "resolutions"


def background(built_in):
    """The corpus that says how ordinary a word is. None stands for the one that is downloaded."""
    corpus, language = settings.coco_captions, settings.language
    if isinstance(corpus, Path):
        return Tracked.of(corpus)
    if language != "en":
        raise WisecrackError(
            f"config: language is {language}, and COCO's captions are English; set coco_captions to a "
            "file of plain captions in that language, in COCO's layout"
        )
    if corpus is None and built_in is None:
        raise WisecrackError("config: there are no built-in counts for this tokenizer; set coco_captions")
    return None if corpus else Tracked.of(built_in)


def opening_of_resolutions(wildcards):
    return chains.at("resolution_dataset").prompt.opening


def of_adapter(fact):
    """`fact` is a function of the adapter's settings."""
    return lambda wildcards: fact(settings.adapters[wildcards.adapter])


def training_data(wildcards):
    data = settings.adapters[wildcards.adapter].data
    if data == "sarcasm":
        return {
            "images": "results/sarcasm/pairs/images.parquet",
            "references": "results/sarcasm/pairs/captions.parquet",
        }
    if data == "captions":
        return {"images": HUMOR.pictures(wildcards), "references": HUMOR.references}
    return {
        "images": HUMOR.pictures(wildcards),
        "descriptions": HUMOR.each("descriptions", ["train", "dev"]),
        "resolutions": "results/resolution_dataset.parquet",
    }


def learned_pictures(wildcards):
    return None if settings.adapters[wildcards.adapter].data == "sarcasm" else HUMOR.learned(wildcards)


def student(adapter):
    return adapter.model


def penalised_student(adapter):
    return adapter.model if adapter.negative_sampling else None


def training_prompt(adapter):
    variables = ["description", "incongruity", "count"] if adapter.data == "resolutions" else []
    return study.prompt(adapter.model, f"trained_{adapter.data}", *variables)


def answers_asked_for(adapter):
    return settings.candidates if adapter.data == "resolutions" else 0


def student_sees(adapter):
    return settings.is_shown_pictures(adapter.model)


def entered_by(method):
    return Tracked.of(settings.methods[method].captions)
