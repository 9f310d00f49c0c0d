"""transformers' Trainer, with batches of token trees."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainerState, TrainingArguments

from wisecrack.errors import WisecrackError
from wisecrack.models.hardware import upload
from wisecrack.models.interface import Example
from wisecrack.models.network import Network
from wisecrack.progress import progress
from wisecrack.training.adapters import add_adapters
from wisecrack.training.checkpoints import SaveByTheClock
from wisecrack.training.layers import compile_layers, is_worth_compiling, recompute_layers
from wisecrack.training.losses import Objective
from wisecrack.training.passes import Budget, Lesson, lessons_of, passes
from wisecrack.training.recipe import Recipe

# A dev set up to this share of the training set is measured after each epoch, a larger one at the end.
CHEAP_DEV_SHARE = 0.25


class TreeTrainer(Trainer):
    """The Trainer sees one batch for each optimiser step, and `training_step` cuts it into passes.

    So the order of the examples and the checkpoints are the same on every machine.
    """

    def __init__(
        self,
        network: Network,
        train: Sequence[Example],
        dev: Sequence[Example],
        recipe: Recipe,
        penalty: Mapping[int, float],
        checkpoints: Path,
    ) -> None:
        if network.dtype == torch.float16 and network.device.type != "cuda":
            # Only there does the Trainer scale the loss, without which small gradients vanish.
            raise WisecrackError("fine-tuning in float16 needs CUDA; set the student's precision to auto")
        self._network = network
        self._objective = Objective(network.model.get_output_embeddings().weight, recipe, penalty)
        # Every example is read once now, so that one that is too long cannot stop the run hours in.
        examples = progress(chain(train, dev), len(train) + len(dev), "example")
        sizes = [lesson.size for example in examples for lesson in lessons_of(network, example)]
        model = add_adapters(network.model, recipe)
        self._budget = Budget.at_hand(network, max(sizes))
        if self._budget.recompute:
            recompute_layers(network)
        elif is_worth_compiling(network.device, recipe.epochs * sum(sizes)):
            compile_layers(network)
        super().__init__(
            model,
            _arguments(network, recipe, len(train), len(dev), checkpoints),
            data_collator=self._lessons,
            train_dataset=train,
            eval_dataset=dev,
            callbacks=[SaveByTheClock(), _ShowSteps()],
        )
        self.remove_callback(PrinterCallback)

    @property
    def curve(self) -> list[dict[str, Any]]:
        return [point for point in self.state.log_history if "split" in point]

    def training_step(self, model: Any, inputs: list[Lesson], *_: Any, **__: Any) -> Tensor:
        model.train()
        tokens = sum(lesson.answer_tokens for lesson in inputs)
        means = torch.zeros(2, device=self._network.device)
        groups = list(passes(inputs, self._budget.tokens))
        self._network.expect(lesson.tree.picture for group in groups for lesson in group)
        for group in groups:
            loss, cross_entropy = self._losses(group)
            self.accelerator.backward(loss / tokens)
            means += torch.stack([loss.detach(), cross_entropy]) / tokens
        self._record("train", self.state.global_step + 1, means)
        return means[0]

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        self.model.eval()
        sums, tokens = torch.zeros(2, device=self._network.device), 0
        self._network.expect(example.picture for example in self.eval_dataset)
        # Measuring is too brief to earn a compilation of its own.
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            for example in progress(self.eval_dataset, len(self.eval_dataset), "dev example"):
                for lesson in lessons_of(self._network, example):
                    sums += torch.stack(self._losses([lesson]))
                    tokens += lesson.answer_tokens
        self._record("dev", self.state.global_step, sums / tokens)
        self.control.should_evaluate = False
        return {}

    def floating_point_ops(self, inputs: list[Lesson]) -> int:
        return 0

    def _lessons(self, examples: Sequence[Example]) -> list[Lesson]:
        return [lesson for example in examples for lesson in lessons_of(self._network, example)]

    def _losses(self, lessons: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
        targets = [target for lesson in lessons for target in lesson.targets]
        numbered = [pair for target in targets for pair in enumerate(target, start=1)]
        positions, gold = upload(numbered, self._network.device).T
        states = self._network.branch_states([lesson.tree for lesson in lessons])
        return self._objective(states, gold, positions)

    def _record(self, split: str, step: int, means: Tensor) -> None:
        loss, cross_entropy = means.tolist()
        if not math.isfinite(loss):
            raise WisecrackError(
                f"the {split} loss is {loss} at step {step}; lower the learning rate, or train in float32"
            )
        epoch = step / math.ceil(len(self.train_dataset) / self.args.per_device_train_batch_size)
        # The Trainer keeps this list in its checkpoints.
        self.state.log_history.append(
            {"step": step, "epoch": epoch, "split": split, "loss": loss, "cross_entropy": cross_entropy}
        )


class _OneDevice(TrainingArguments):
    @property
    def n_gpu(self) -> int:
        """With more, the Trainer would multiply the batch size by their number."""
        return min(int(super().n_gpu), 1)


def _arguments(network: Network, recipe: Recipe, n_train: int, n_dev: int, checkpoints: Path) -> _OneDevice:
    steps_per_epoch = math.ceil(n_train / recipe.batch_size)
    steps = math.ceil(recipe.epochs * steps_per_epoch)
    return _OneDevice(
        output_dir=str(checkpoints),
        per_device_train_batch_size=recipe.batch_size,
        max_steps=steps,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type="cosine",
        warmup_steps=math.ceil(recipe.warmup_share * steps),
        optim="adamw_torch_fused",
        seed=recipe.seed % 2**32,
        use_cpu=network.device.type == "cpu",
        fp16=network.dtype == torch.float16,
        eval_strategy="steps" if n_dev else "no",
        eval_steps=steps_per_epoch if n_dev <= CHEAP_DEV_SHARE * n_train else steps,
        save_strategy="no",
        save_total_limit=1,
        logging_strategy="no",
        disable_tqdm=True,
        report_to="none",
        remove_unused_columns=False,
        dataloader_pin_memory=False,
    )


class _ShowSteps(TrainerCallback):
    def on_train_begin(self, _args: Any, state: TrainerState, *_: Any, **__: Any) -> None:
        left = state.max_steps - state.global_step
        self._steps: Iterator[int] = progress(range(left), left, "step")
        next(self._steps)

    def on_step_end(self, *_: Any, **__: Any) -> None:
        next(self._steps, None)
