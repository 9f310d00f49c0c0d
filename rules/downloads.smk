# Models and data sets. Their files land outside results/.

from pathlib import Path
from typing import get_args

from wisecrack.data.folders import file_stamp
from wisecrack.datasets.settings import SourceName
from wisecrack.models.checkpoints import stamp


def model_to_find(wildcards):
    """Without the keys that only decide how it is asked."""
    return settings.models[wildcards.model].model_dump(exclude={"prompting", "vision"})


def files_of_model(wildcards):
    model = settings.models[wildcards.model]
    own = stamp(Path(model.tokenizer or model.source).expanduser())
    return [own, stamp(model.adapter_folder)] if model.adapter else own


def cap_of_model(wildcards):
    return None if settings.models[wildcards.model].runs_here else settings.spending_cap


def sources_of(name):
    """The part of `datasets` that concerns one of them."""
    shared = {"folder", "connections", "timeout", "attempts", "skip_unreachable"}
    return settings.datasets.model_dump(include={name, *shared})


def filled_folder(name):
    """A folder's own stamp changes when a file is added to it or removed."""
    folder = getattr(settings.datasets, name).folder
    return folder and [file_stamp(path) for path in sorted(folder.iterdir())]


# Download a model, or find its folder, and pin its revision.
use rule local_step as checkpoint with:
    input:
        records=plan.records,
    output:
        table="results/checkpoints/{model}.parquet",
    log:
        "results/logs/checkpoints/{model}.log",
    params:
        **call(
            "models.steps.checkpoint", model=model_to_find, spending_cap=cap_of_model, watched=files_of_model
        ),


# Download a data set, or read the folder that the user filled, and list its captions.
use rule local_step as dataset with:
    input:
        records=plan.records,
    output:
        table="results/datasets/{dataset}.parquet",
    log:
        "results/logs/datasets/{dataset}.log",
    wildcard_constraints:
        dataset=any_of(get_args(SourceName)),
    params:
        **call(
            "datasets.steps.dataset",
            name=by("dataset"),
            sources=by("dataset", sources_of),
            seed=settings.seed,
            watched=by("dataset", filled_folder),
        ),


# Download COCO Captions, or find it in the folder that the user filled.
use rule local_step as coco_download with:
    input:
        records=plan.records,
    output:
        table="results/datasets/coco.parquet",
    log:
        "results/logs/datasets/coco.log",
    params:
        **call("datasets.steps.coco", sources=sources_of("coco"), watched=later(filled_folder, "coco")),
