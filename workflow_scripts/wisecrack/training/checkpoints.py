"""When a run saves its state, and which saved state it may carry on from."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from safetensors import SafetensorError
from transformers import TrainerCallback, TrainerControl, TrainerState

from wisecrack.errors import WisecrackError, cause_of
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.training.checksums import is_intact, write_checksums

SECONDS_BETWEEN_CHECKPOINTS = 180
# A fully tuned 13B model's state is over 150 GB, so it has to be saved less often.
MOST_SHARE_OF_TIME_SAVING = 0.1


class Clock:
    """Bounds the work that an interruption loses, at no cost to a short run."""

    def __init__(self) -> None:
        self._due = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    @contextmanager
    def saving(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        end = time.monotonic()
        self._due = end + max(SECONDS_BETWEEN_CHECKPOINTS, (end - start) / MOST_SHARE_OF_TIME_SAVING)


@dataclass(frozen=True)
class Checkpoints:
    """A checkpoint has one part from each process that holds weights which no other holds."""

    folder: Path
    label: str  # names the data and the settings

    def keep_last_whole(self) -> None:
        """Delete all but the newest checkpoint that is whole and has our label."""
        self.folder.mkdir(parents=True, exist_ok=True)
        newest_first = sorted(self.folder.glob("step-*"), reverse=True)
        self._keep_only(next((saved for saved in newest_first if is_intact(saved, self.label)), None))

    def read(self) -> list[dict[str, Any]]:
        """The parts of the checkpoint that was kept. They are mapped, so processes share their memory."""
        paths = sorted(self.folder.glob("step-*/part-*.pt"))
        return [torch.load(path, map_location="cpu", mmap=True, weights_only=True) for path in paths]

    def write(self, step: int, part: dict[str, Any] | None) -> None:
        """Every process calls this, with its part if it has one."""
        processes = PartialState()
        saved = self.folder / f"step-{step:09}"
        if part:
            saved.mkdir(exist_ok=True)
            with writing_to(saved):
                # torch.save takes one tensor at a time from a GPU; safetensors would take them all.
                torch.save(part, saved / f"part-{processes.process_index:04}.pt")
        processes.wait_for_everyone()
        if processes.is_main_process:
            write_checksums(saved, self.label)
            self._keep_only(saved)

    def _keep_only(self, kept: Path | None) -> None:
        for other in set(self.folder.glob("*/")) - {kept}:
            shutil.rmtree(other)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """torch and safetensors do not report a full disk as an OSError."""
    try:
        yield
    except (RuntimeError, SafetensorError) as error:
        raise WisecrackError(f"could not write to {folder}; is the disk full? ({cause_of(error)})") from None


def discard_unless_verified(base: Checkpoint, work: Path) -> None:
    """What was learned on top of other weights than the base's must not be carried on from."""
    try:
        base.verify()
    except WisecrackError:
        shutil.rmtree(work)
        raise


class SaveByTheClock(TrainerCallback):
    """The same clock, for a model that transformers' own Trainer trains."""

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self._clock = Clock()

    on_save = on_train_begin

    def on_step_end(self, _args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        control.should_save = self._clock.is_due() and state.global_step < state.max_steps


def last_complete(checkpoints: Path) -> Path | None:
    """That Trainer's newest checkpoint that was written to the end. The others are deleted."""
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
