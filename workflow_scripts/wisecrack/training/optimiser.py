"""AdamW and its schedule, with a state that any number of processes can take up."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import get_cosine_schedule_with_warmup

from wisecrack.models.backends import Student
from wisecrack.training.recipe import Recipe
from wisecrack.training.weights import ReplicatedWeights, ShardedWeights

LARGEST_GRADIENT_NORM = 1.0
MOMENTS = ("exp_avg", "exp_avg_sq")


class Optimiser:
    def __init__(
        self, student: Student, weights: ReplicatedWeights | ShardedWeights, recipe: Recipe, steps: int
    ) -> None:
        self._weights = weights
        self._trained = list(weights.trained.values())
        self._adam = torch.optim.AdamW(self._trained, recipe.learning_rate, weight_decay=0, fused=True)
        warmup = math.ceil(recipe.warmup_share * steps)
        self._schedule = get_cosine_schedule_with_warmup(self._adam, warmup, steps)
        self._scaler = torch.amp.GradScaler(student.device.type, enabled=student.dtype == torch.float16)

    @property
    def bytes_to_come(self) -> int:
        """Each weight has yet to get a gradient and two moments."""
        own = sum(self._weights.own_rows(weight).nbytes for weight in self._trained)
        return 3 * own + self._weights.working_bytes

    def backward(self, loss: Tensor) -> None:
        self._scaler.scale(loss).backward()

    def step(self) -> None:
        self._weights.average_gradients()
        self._scaler.unscale_(self._adam)
        torch.nn.utils.clip_grad_norm_(self._trained, LARGEST_GRADIENT_NORM)
        self._scaler.step(self._adam)
        self._scaler.update()
        self._schedule.step()
        self.forget_gradients()
        self._weights.update_model()

    def forget_gradients(self) -> None:
        self._adam.zero_grad()

    def part(self) -> dict[str, Any]:
        """The state, with this process's rows of each weight and moment."""
        own_rows, adam = self._weights.own_rows, self._adam.state_dict()
        adam["state"] = {
            index: state | {moment: own_rows(state[moment]) for moment in MOMENTS}
            for index, state in adam["state"].items()
        }
        return {
            "weights": [own_rows(weight) for weight in self._trained],
            "adam": adam,
            "schedule": self._schedule.state_dict(),
            "scaler": self._scaler.state_dict(),
        }

    @torch.no_grad()
    def restore(self, parts: Sequence[dict[str, Any]]) -> None:
        """Join the parts one tensor at a time, and keep this process's rows."""
        first, like, states = parts[0], self._weights.laid_out_like, {}
        for index, weight in enumerate(self._trained):
            weight.copy_(like(weight, [part["weights"][index] for part in parts]))
            if index in first["adam"]["state"]:
                saved = [part["adam"]["state"][index] for part in parts]
                moments = {moment: like(weight, [state[moment] for state in saved]) for moment in MOMENTS}
                states[index] = moments | {"step": saved[0]["step"].clone()}
        self._adam.load_state_dict(first["adam"] | {"state": states})
        self._schedule.load_state_dict(first["schedule"])
        self._scaler.load_state_dict(first["scaler"])
        self._weights.update_model()
