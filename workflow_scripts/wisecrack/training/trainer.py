"""The training loop, which every process runs on the same batches.

Each takes a share of a batch's lessons, and divides its loss by the tokens of the whole batch. So the
update depends neither on the number of processes nor on how a share is cut into passes.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import gather, reduce
from torch import Tensor

from wisecrack.errors import WisecrackError
from wisecrack.models.backends import Student
from wisecrack.models.hardware import OUT_OF_MEMORY, free_bytes, upload
from wisecrack.models.interface import Example
from wisecrack.progress import progress
from wisecrack.training.adapters import add_adapters, freeze_vision_tower
from wisecrack.training.checkpoints import Checkpoints, Clock
from wisecrack.training.layers import compile_layers, is_worth_compiling, recompute_layers
from wisecrack.training.learner import Learner
from wisecrack.training.optimiser import Optimiser
from wisecrack.training.passes import Budget, Lesson, lessons_of, share_out
from wisecrack.training.recipe import Recipe
from wisecrack.training.weights import ReplicatedWeights, ShardedWeights

# A dev set up to this share of the training set is measured after each epoch, a larger one at the end.
CHEAP_DEV_SHARE = 0.25


class Trainer:
    def __init__(
        self,
        student: Student,
        train: Sequence[Example],
        dev: Sequence[Example],
        recipe: Recipe,
        penalty: Mapping[int, float],
    ) -> None:
        is_lora = recipe.tune == "lora"
        if student.dtype == torch.float16 and not (is_lora and student.device.type == "cuda"):
            raise WisecrackError(
                "fine-tuning in float16 needs CUDA and LoRA; set the student's precision to auto"
            )
        self._student, self._train, self._dev, self._recipe = student, train, dev, recipe
        self._processes = PartialState()
        self._steps_per_epoch = math.ceil(len(train) / recipe.batch_size)
        self._steps = math.ceil(recipe.epochs * self._steps_per_epoch)
        self._learner = Learner(student, recipe, penalty)
        self.curve: list[dict[str, Any]] = []
        # Every example is read once now, so that one that is too long cannot stop the run hours in.
        examples = progress(chain(train, dev), len(train) + len(dev), "example")
        sizes = [lesson.size for example in examples for lesson in lessons_of(student, example)]

        self.adapters = add_adapters(student, recipe) if is_lora else None
        if not is_lora:
            freeze_vision_tower(student)
        # LoRA's gradients are small, so sharding would only add the cost of gathering the frozen weights.
        is_sharded = not is_lora and self._processes.num_processes > 1
        self.weights = ShardedWeights(self._learner) if is_sharded else ReplicatedWeights(self._learner)
        self._optimiser = Optimiser(student, self.weights, recipe, self._steps)
        free = self._least(free_bytes(student.device))
        self._budget = Budget.of(student, free, self._optimiser.bytes_to_come, max(sizes))
        if self._budget.recompute:
            recompute_layers(student)
        elif is_lora and is_worth_compiling(student, recipe.epochs * sum(sizes)):
            compile_layers(student)

    def run(self, checkpoints: Checkpoints) -> None:
        done, clock = self._resume(checkpoints), Clock()
        is_cheap = len(self._dev) <= CHEAP_DEV_SHARE * len(self._train)
        if not done:
            self._measure(0)
        batches = progress(islice(self._batches(), done, self._steps), self._steps - done, "step")
        for step, batch in enumerate(batches, start=done + 1):
            self._record("train", step, self.step(batch))
            if step == self._steps or (is_cheap and step % self._steps_per_epoch == 0):
                self._measure(step)
            if step < self._steps and self._least(clock.is_due()):
                part = self._optimiser.part() | {"step": step, "curve": self.curve}
                with clock.saving():
                    checkpoints.write(step, part if self.weights.saves_a_part else None)

    def step(self, batch: Sequence[Example]) -> Tensor:
        while True:
            try:
                means = self.differentiate(batch)
                break
            except torch.OutOfMemoryError:
                if self._processes.num_processes > 1:  # the others are waiting in a collective call
                    raise
            self._economise(self._lessons(batch))
        self._optimiser.step()
        return means

    def differentiate(self, batch: Sequence[Example]) -> Tensor:
        """Add up this process's gradients. Returns the batch's mean loss and cross-entropy."""
        lessons = self._lessons(batch)
        tokens = sum(lesson.answer_tokens for lesson in lessons)
        sums = torch.zeros(2, device=self._student.device)
        for loss, cross_entropy in self._losses(lessons):
            # The processes' gradients are averaged, and what is wanted is their sum.
            self._optimiser.backward(loss * self._processes.num_processes / tokens)
            sums += torch.stack([loss.detach(), cross_entropy])
        means: Tensor = reduce(sums, "sum") / tokens
        return means

    def _economise(self, lessons: Sequence[Lesson]) -> None:
        """Start the step again with passes of half the size, or at last with recomputed layers."""
        self._learner.zero_grad()
        self._optimiser.forget_gradients()
        (passes,) = share_out(lessons, 1, self._budget.tokens)
        if sizes := [group[0].size * len(group) for group in passes if len(group) > 1]:
            self._budget = replace(self._budget, tokens=max(sizes) // 2)
        elif not self._budget.recompute:
            self._budget = replace(self._budget, recompute=True)
            recompute_layers(self._student)
        else:
            raise WisecrackError(OUT_OF_MEMORY)

    def _resume(self, checkpoints: Checkpoints) -> int:
        if not (parts := checkpoints.read()):
            return 0
        self._optimiser.restore(parts)
        self.curve = parts[0]["curve"]
        return int(parts[0]["step"])

    def _batches(self) -> Iterator[list[Example]]:
        for epoch in count():
            generator = torch.Generator().manual_seed(self._recipe.seed % 2**32 + epoch)
            for batch in torch.randperm(len(self._train), generator=generator).split(self._recipe.batch_size):
                yield [self._train[index] for index in batch.tolist()]

    def _lessons(self, examples: Sequence[Example]) -> list[Lesson]:
        return [lesson for example in examples for lesson in lessons_of(self._student, example)]

    def _losses(self, lessons: Sequence[Lesson]) -> Iterator[tuple[Tensor, Tensor]]:
        """The summed loss and cross-entropy of each of this process's passes."""
        shares = share_out(lessons, self._processes.num_processes, self._budget.tokens)
        own = shares[self._processes.process_index]
        self._student.expect(lesson.tree.picture for group in own for lesson in group)
        yield from map(self._learner, own)
        # FSDP's processes gather each layer together, so one that is done goes through the motions.
        for _ in range(max(map(len, shares)) - len(own)):
            loss, cross_entropy = self._learner([min(lessons, key=lambda lesson: lesson.size)])
            yield 0 * loss, 0 * cross_entropy

    @torch.no_grad()
    def _measure(self, step: int) -> None:
        if not self._dev:
            return
        sums, tokens = torch.zeros(2, device=self._student.device), 0
        starts = range(0, len(self._dev), self._recipe.batch_size)
        # Measuring is too brief to earn a compilation of its own.
        with torch.compiler.set_stance("force_eager"):
            for start in progress(starts, len(starts), "dev batch"):
                lessons = self._lessons(self._dev[start : start + starts.step])
                sums += sum(map(torch.stack, self._losses(lessons)))
                tokens += sum(lesson.answer_tokens for lesson in lessons)
        self._record("dev", step, reduce(sums, "sum") / tokens)

    def _record(self, split: str, step: int, means: Tensor) -> None:
        loss, cross_entropy = means.tolist()
        if not math.isfinite(loss):
            raise WisecrackError(
                f"the {split} loss is {loss} at step {step}; lower the learning rate, or train in float32"
            )
        epoch = step / self._steps_per_epoch
        self.curve.append(
            {"step": step, "epoch": epoch, "split": split, "loss": loss, "cross_entropy": cross_entropy}
        )

    def _least(self, value: int) -> int:
        """The least of the processes' values, so that all decide alike."""
        return int(gather(upload([int(value)], self._student.device)).min())
