"""Finished adapters in the cache. Imports torch only if one has to be trained."""

import logging
import shutil
from pathlib import Path

from filelock import FileLock

from wisecrack.data.store import Store
from wisecrack.training.checksums import is_intact
from wisecrack.training.task import Task

log = logging.getLogger(__name__)


def folder_of(task: Task, cache: Path) -> Path:
    return Store(cache, "adapters").path(task.content())


def trained_adapter(task: Task, cache: Path) -> Path:
    """The adapter's folder. It is trained if the cache has none, or a damaged one."""
    folder = folder_of(task, cache)
    adapter = folder / "adapter"
    folder.mkdir(parents=True, exist_ok=True)
    # A second run that shares the cache waits here, and then finds the adapter made.
    with FileLock(folder / "lock"):
        if is_intact(adapter):
            shutil.rmtree(folder / "checkpoints", ignore_errors=True)  # of a run killed as it ended
            return adapter
        if adapter.exists():
            log.warning("the adapter in %s is damaged, so it is trained again", folder)
        from wisecrack.training.finetune import finetune

        finetune(task.checkpoint, task.train, task.dev, task.recipe, task.penalty, folder, cache)
    return adapter
