"""For the models that transformers' own Trainer trains: one device, and our progress bar."""

from collections.abc import Iterator
from typing import Any

from transformers import TrainerCallback, TrainerState, TrainingArguments

from wisecrack.progress import progress


class OneDevice(TrainingArguments):
    @property
    def n_gpu(self) -> int:
        """With more, the Trainer would multiply the batch size by their number."""
        return min(int(super().n_gpu), 1)


class ShowSteps(TrainerCallback):
    def on_train_begin(self, _args: Any, state: TrainerState, *_: Any, **__: Any) -> None:
        left = state.max_steps - state.global_step
        self._steps: Iterator[int] = progress(range(left), left, "step")
        next(self._steps)

    def on_step_end(self, *_: Any, **__: Any) -> None:
        next(self._steps, None)
