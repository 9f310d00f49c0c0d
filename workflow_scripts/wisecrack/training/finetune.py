"""One fine-tuning run, from a model's files to a finished adapter."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import torch
from accelerate import PartialState
from accelerate.utils import check_cuda_p2p_ib_support
from safetensors.torch import save_file

from wisecrack.data.store import digest
from wisecrack.errors import WisecrackError
from wisecrack.models.adapter_files import CONFIG_FILE, WEIGHTS_FILE
from wisecrack.models.backends import load_student
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Example
from wisecrack.training.checkpoints import Checkpoints, discard_unless_verified, writing_to
from wisecrack.training.checksums import write_checksums
from wisecrack.training.processes import process_count, run_in_processes
from wisecrack.training.recipe import Recipe
from wisecrack.training.task import Task
from wisecrack.training.trainer import Trainer


def finetune(
    checkpoint: Checkpoint,
    train: Sequence[Example],
    dev: Sequence[Example],
    recipe: Recipe,
    penalty: Mapping[int, float],
    folder: Path,
    cache: Path,
) -> None:
    """Make `folder`/adapter, whole or not at all. A run that was stopped carries on from its checkpoint.

    No other run may use `folder` meanwhile. `penalty` gives the weight of each penalty token's id.
    """
    train, dev = ([example for example in split if example.answers] for split in (train, dev))
    if not train:
        raise WisecrackError(f"{checkpoint.name} has nothing to learn from: no training picture has a text")
    task = Task(checkpoint, train, dev, recipe, dict(penalty))
    checkpoints = Checkpoints(folder / "checkpoints", digest(task.content()))
    checkpoints.keep_last_whole()
    draft, adapter = checkpoints.folder / "adapter", folder / "adapter"

    if not check_cuda_p2p_ib_support():  # RTX 40 GPUs on older drivers, which accelerate then refuses
        os.environ.setdefault("NCCL_P2P_DISABLE", "1")
        os.environ.setdefault("NCCL_IB_DISABLE", "1")
    run_in_processes(partial(train_together, task, checkpoints, draft, cache), process_count())

    discard_unless_verified(checkpoint, checkpoints.folder)
    write_checksums(draft)
    if adapter.exists():
        adapter.rename(checkpoints.folder / "replaced")
    draft.rename(adapter)
    shutil.rmtree(checkpoints.folder)


def train_together(task: Task, checkpoints: Checkpoints, draft: Path, cache: Path) -> None:
    """What each process does. The first writes the adapter's files into `draft`."""
    recipe, name = task.recipe, task.checkpoint.name
    student = load_student(task.checkpoint, recipe.precision, cache if recipe.tune == "lora" else None)
    trainer = Trainer(student, task.train, task.dev, recipe, task.penalty)
    trainer.run(checkpoints)

    tuned = {} if trainer.adapters else _gathered_in_the_first_process(trainer, student.dtype)
    if not PartialState().is_main_process:
        return
    draft.mkdir(parents=True)
    with writing_to(draft):
        if trainer.adapters:
            trainer.adapters.active_peft_config.base_model_name_or_path = name
            trainer.adapters.save_pretrained(draft, save_embedding_layers=False)
            (draft / "README.md").unlink()  # an empty model card, but for the path of the base model
        else:
            save_file(tuned, draft / WEIGHTS_FILE)
            config = {"base_model_name_or_path": name, "tune": "full"}
            (draft / CONFIG_FILE).write_text(json.dumps(config), encoding="utf-8")
    (draft / "curve.json").write_text(json.dumps(trainer.curve), encoding="utf-8")


def _gathered_in_the_first_process(trainer: Trainer, dtype: torch.dtype) -> dict[str, torch.Tensor]:
    """Every process has to take part in gathering each weight, but only one keeps it."""
    tuned = {}
    for name, weight in trainer.weights.trained.items():
        whole = trainer.weights.whole(weight)
        if PartialState().is_main_process:
            tuned[name] = whole.to("cpu", dtype)
    return tuned
