"""What a job would download, found without downloading any of it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from wisecrack.data.store import Store
from wisecrack.datasets.files import file_name, is_address
from wisecrack.models.checkpoints import MODEL_FILES, PICKLED_WEIGHTS, TOKENIZER_FILES
from wisecrack.sarcasm.lexicon_files import revision_of
from wisecrack.workflow.forecast.work import Work

HUB_TIMEOUT = 5


@dataclass(frozen=True)
class Download:
    name: str
    size: int | None = None  # in bytes


def downloads_of(work: Work, cache: Path) -> list[Download] | None:
    """None for a step that never downloads."""
    settings = work.settings
    if work.step == "models.steps.checkpoint":
        model = settings["model"]
        if not model["server"]:
            return _model(model["source"], model["revision"], MODEL_FILES, cache)
        return _model(model["tokenizer"], None, TOKENIZER_FILES, cache) if model["tokenizer"] else []
    if work.step == "sarcasm.lexicon_steps.lexicons":
        return [] if revision_of(Path(settings["folder"])) else [Download("the lexicons")]
    if work.step == "sarcasm.cbart.steps.corpus":
        return _address(settings["source"], cache)
    if "sources" in settings:
        return [] if settings.get("table") else _data_sets(settings["sources"])
    return None


def _data_sets(sources: dict[str, Any]) -> list[Download]:
    """Which files a data set needs shows only as it is read."""
    found = []
    for name, source in sources.items():
        if isinstance(source, dict):
            folder = Path(source.get("folder") or Path(sources["folder"], name))
            is_begun = any(folder.glob("[!.]*"))
            found.append(Download(f"whatever {folder} lacks" if is_begun else f"the data set {name}"))
    return found


def _address(source: str, cache: Path) -> list[Download]:
    name = file_name(source)
    is_needed = is_address(source) and not (Store(cache, "downloads").path(source) / name).exists()
    return [Download(name)] * is_needed


def _model(source: str, revision: str | None, patterns: tuple[str, ...], cache: Path) -> list[Download]:
    from huggingface_hub import model_info, try_to_load_from_cache

    if is_address(source) or Path(source).expanduser().exists():
        return _address(source, cache)

    def copy_of(file: str) -> str | None:
        with suppress(ValueError):  # no hub id
            return (
                path
                if isinstance(path := try_to_load_from_cache(source, file, revision=revision), str)
                else None
            )
        return None

    weights = ("model.safetensors", "pytorch_model.bin") if patterns == MODEL_FILES else patterns
    index = copy_of("model.safetensors.index.json")
    parts = set(json.loads(Path(index).read_bytes())["weight_map"].values()) if index else set()
    if any(map(copy_of, weights)) or (parts and all(map(copy_of, parts))):
        return []
    try:
        files = model_info(source, revision=revision, files_metadata=True, timeout=HUB_TIMEOUT).siblings or []
    except Exception:  # the hub's faults are of all types, and the download itself will report them
        return [Download(source)]
    sizes = {file.rfilename: file.size or 0 for file in files if "/" not in file.rfilename}
    if patterns == MODEL_FILES and not any(name.endswith(".safetensors") for name in sizes):
        patterns += (PICKLED_WEIGHTS,)
    wanted = [name for name in sizes if any(fnmatch(name, each) for each in patterns) and not copy_of(name)]
    return [Download(source, sum(sizes[name] for name in wanted))] * bool(wanted)
