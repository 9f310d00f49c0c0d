"""Trains a CBART with transformers' Trainer, from a BART and a text file."""

import json
import math
import shutil
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import PrinterCallback, Trainer, TrainingArguments, set_seed

from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hardware import best_device, best_dtype
from wisecrack.models.interface import Precision
from wisecrack.progress import progress
from wisecrack.sarcasm.cbart.corpus import read_corpus
from wisecrack.sarcasm.cbart.examples import EditExample, EditExamples, template
from wisecrack.sarcasm.cbart.model import IGNORED, load_base, padded
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.sarcasm.cbart.vocabulary import CbartVocabulary
from wisecrack.training.checkpoints import SaveByTheClock, discard_unless_verified, last_complete
from wisecrack.training.checksums import write_checksums
from wisecrack.training.stock_trainer import OneDevice, ShowSteps

VALIDATIONS = 5  # in each epoch, or in the whole of a shorter run
TRAIN_POINTS = 500  # on the loss curve, at most
PLATEAU = {"factor": 0.1, "patience": 2, "min_lr": 1e-6}


def train(
    base: Checkpoint, corpus: Path, recipe: CbartTraining, seed: int, precision: Precision, folder: Path
) -> None:
    """Make `folder`/model and curve.json. A run that was stopped carries on from its checkpoint.

    `folder` must belong to these arguments alone.
    """
    set_seed(seed % 2**32)
    model, vocabulary = load_base(base), CbartVocabulary(base)
    train_set, dev_set = (
        EditExamples(sentences, vocabulary.ordinary, seed)
        for sentences in read_corpus(corpus, vocabulary, recipe.train_sentences, recipe.dev_sentences)
    )
    checkpoints = folder / "checkpoints"
    saved = last_complete(checkpoints)
    trainer = _Trainer(
        model,
        _arguments(recipe, len(train_set), seed, precision, checkpoints),
        data_collator=partial(batch_of, vocabulary=vocabulary, masks_only=recipe.masks_only),
        train_dataset=train_set,
        eval_dataset=dev_set,
        callbacks=[SaveByTheClock(), ShowSteps()],
        optimizers=(_optimizer(model, recipe), None),
    )
    trainer.remove_callback(PrinterCallback)
    trainer.args.eval_on_start = not saved
    trainer.train(resume_from_checkpoint=saved and str(saved))

    discard_unless_verified(base, checkpoints)
    vocabulary.tokenizer.save_pretrained(trainer.best)
    (folder / "curve.json").write_text(json.dumps(trainer.state.log_history), encoding="utf-8")
    write_checksums(trainer.best)
    shutil.rmtree(folder / "model", ignore_errors=True)  # a damaged one
    trainer.best.rename(folder / "model")
    shutil.rmtree(checkpoints)


def batch_of(
    examples: Sequence[EditExample], vocabulary: CbartVocabulary, masks_only: bool
) -> dict[str, Tensor]:
    templates = padded([template(e.tokens, e.labels, vocabulary.mask) for e in examples], vocabulary.pad)
    masks = templates == vocabulary.mask
    targets = padded([[IGNORED, *example.target[1:]] for example in examples], IGNORED)
    return {
        "tokens": padded([example.tokens for example in examples], vocabulary.pad),
        "labels": padded([example.labels for example in examples], IGNORED),
        "templates": templates,
        "targets": targets.where(masks, IGNORED) if masks_only else targets,
        "masks": masks,
    }


class _Trainer(Trainer):
    """Its log is the loss curve, which the Trainer keeps in its checkpoints."""

    @property
    def best(self) -> Path:
        return Path(self.args.output_dir, "best")

    def log(self, logs: dict[str, float], *_: Any) -> None:
        if "loss" in logs:
            self._record("train", {"loss": logs["loss"]})

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        self.model.eval()
        means: dict[str, float] = defaultdict(float)
        batches = self.get_eval_dataloader()
        with torch.no_grad():
            for batch in progress(batches, len(batches), "dev batch"):
                for name, mean in self.model(**batch).items():
                    means[name] += mean.item() * len(batch["tokens"]) / len(self.eval_dataset)
        self._record("dev", means)
        if self.state.global_step and means["loss"] < (self.state.best_metric or math.inf):
            self._keep_as_best()
        self.control.should_evaluate = False
        return {"eval_loss": means["loss"]}

    def _record(self, split: str, means: dict[str, float]) -> None:
        step = self.state.global_step
        if not math.isfinite(means["loss"]):
            raise WisecrackError(
                f"the {split} loss is {means['loss']} at step {step}; lower the learning rate"
            )
        self.state.log_history.append({"step": step, "split": split, **means})

    def _keep_as_best(self) -> None:
        """By renames, so that an interruption leaves the earlier best model whole."""
        draft = self.best.with_name("draft")
        self.model.save_pretrained(draft)
        self.best.mkdir(exist_ok=True)
        for file in draft.iterdir():
            file.replace(self.best / file.name)


def _optimizer(model: Any, recipe: CbartTraining) -> torch.optim.Optimizer:
    head_rate = recipe.head_learning_rate or recipe.learning_rate
    groups = [
        {"params": model.model.parameters(), "lr": recipe.learning_rate},
        {"params": model.classification_head.parameters(), "lr": head_rate},
    ]
    return torch.optim.AdamW(groups, weight_decay=0, fused=True)


def _arguments(
    recipe: CbartTraining, n_examples: int, seed: int, precision: Precision, checkpoints: Path
) -> TrainingArguments:
    steps_per_epoch = math.ceil(n_examples / recipe.batch_size)
    steps, device = math.ceil(recipe.epochs * steps_per_epoch), best_device()
    return OneDevice(
        output_dir=str(checkpoints),
        per_device_train_batch_size=recipe.batch_size,
        per_device_eval_batch_size=recipe.batch_size,
        max_steps=steps,
        max_grad_norm=0,
        lr_scheduler_type="reduce_lr_on_plateau",
        lr_scheduler_kwargs=dict(PLATEAU),
        eval_strategy="steps",
        eval_steps=math.ceil(min(steps, steps_per_epoch) / VALIDATIONS),
        logging_steps=math.ceil(steps / TRAIN_POINTS),
        logging_nan_inf_filter=False,
        save_strategy="no",
        save_total_limit=1,
        seed=seed % 2**32,
        use_cpu=device.type == "cpu",
        bf16=best_dtype(device, precision) == torch.bfloat16,  # the weights stay in float32
        dataloader_pin_memory=device.type == "cuda",
        remove_unused_columns=False,
        disable_tqdm=True,
        report_to="none",
    )
