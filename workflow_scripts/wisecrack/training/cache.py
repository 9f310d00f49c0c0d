"""Finished adapters in the cache. Imports torch only if one has to be trained."""

import json
import logging
import shutil
from pathlib import Path

from filelock import FileLock
from safetensors import SafetensorError, safe_open

from wisecrack.code_digest import code_digest, imported_by
from wisecrack.data.store import Store
from wisecrack.training.seals import SEAL, is_intact, seal
from wisecrack.training.task import Task

SHAPES_THE_WEIGHTS = (
    "wisecrack.training.",
    "wisecrack.models.blip",
    "wisecrack.models.chat",
    "wisecrack.models.trees",
)
# Digests of the training code that computes the same LoRA adapters as a release, and that release's.
SAME_AS_RELEASED = {"ff2ce3a524a61e9d": "9fa66638dffc79e3"}  # 0.1.0

log = logging.getLogger(__name__)


def training_code() -> str:
    modules = imported_by("wisecrack.training.finetune")
    return code_digest(name for name in modules if name.startswith(SHAPES_THE_WEIGHTS))


def folder_of(task: Task, cache: Path) -> Path:
    code = training_code()
    if task.recipe.tune == "lora":
        code = SAME_AS_RELEASED.get(code, code)
    return Store(cache, "adapters").path([*task.content(), code])


def trained_adapter(task: Task, cache: Path) -> Path:
    """The adapter's folder. It is trained if the cache has none, or a damaged one."""
    folder = folder_of(task, cache)
    adapter = folder / "adapter"
    folder.mkdir(parents=True, exist_ok=True)
    # A second run that shares the cache waits here, and then finds the adapter made.
    with FileLock(folder / "lock"):
        if not (adapter / SEAL).exists() and _is_readable(adapter):  # 0.1.0 wrote no seal
            seal(adapter)
        if is_intact(adapter):
            shutil.rmtree(folder / "checkpoints", ignore_errors=True)  # of a run killed as it ended
            return adapter
        if adapter.exists():
            log.warning("the adapter in %s is damaged, so it is trained again", folder)
        from wisecrack.training.finetune import finetune

        finetune(task.checkpoint, task.train, task.dev, task.recipe, task.penalty, folder, cache)
    return adapter


def _is_readable(adapter: Path) -> bool:
    try:
        for name in ("adapter_config.json", "curve.json"):
            json.loads((adapter / name).read_bytes())
        with safe_open(adapter / "adapter_model.safetensors", "numpy"):
            return True
    except (FileNotFoundError, ValueError, SafetensorError):
        return False
