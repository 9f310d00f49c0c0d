"""When the Trainer saves its state, and which saved state it may carry on from."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState

SECONDS_BETWEEN_CHECKPOINTS = 180


class SaveByTheClock(TrainerCallback):
    """Bounds the work that an interruption loses, at no cost to a short run."""

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self._saved_at = time.monotonic()

    on_save = on_train_begin

    def on_step_end(self, _args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        is_due = time.monotonic() - self._saved_at >= SECONDS_BETWEEN_CHECKPOINTS
        control.should_save = is_due and state.global_step < state.max_steps


def last_complete(checkpoints: Path) -> Path | None:
    """The newest checkpoint that was written to the end. The others are deleted."""
    steps = {folder: _step(folder) for folder in checkpoints.glob("checkpoint-*")}
    last = max(filter(steps.get, steps), key=lambda folder: steps[folder], default=None)
    for folder in steps.keys() - {last}:
        shutil.rmtree(folder)
    return last


def _step(checkpoint: Path) -> int:
    """0 for a checkpoint that was cut short: the Trainer writes this file after all the others."""
    try:
        return int(json.loads((checkpoint / "trainer_state.json").read_bytes())["global_step"])
    except (FileNotFoundError, ValueError):
        return 0
