# The inputs and params that ../downloads.smk works out.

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
