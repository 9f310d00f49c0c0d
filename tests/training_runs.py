"""What the tests of several processes run in them. They import it by name."""

import os
import pickle
import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from accelerate import PartialState

from wisecrack.errors import WisecrackError
from wisecrack.training import passes
from wisecrack.training.checkpoints import Clock
from wisecrack.training.finetune import train_together
from wisecrack.training.processes import run_in_processes
from wisecrack.training.trainer import Trainer


def train_all(runs):
    """Train each (task, checkpoints), with one lesson in a pass and a checkpoint after each step.

    Beside the adapter go the last step's gradients, since AdamW would hide a wrong scale.
    """
    for task, saved in runs:
        saved.folder.mkdir(parents=True, exist_ok=True)
        with (
            patch.object(passes, "MOST_TOKENS_ON_A_CPU", 1),
            patch.object(passes, "SHARE_OF_FREE_MEMORY", 0 if "recomputed" in saved.folder.name else 0.8),
            patch.object(Clock, "is_due", lambda _: True),
            patch.object(Trainer, "differentiate", noting_gradients(saved.folder)),
        ):
            train_together(task, saved, saved.folder / "adapter", saved.folder.parent / "cache")


def noting_gradients(folder, differentiate=Trainer.differentiate):
    def noted(trainer, batch):
        means, weights = differentiate(trainer, batch), trainer.weights
        weights.average_gradients()
        gradients = {name: weights.whole(weight.grad) for name, weight in weights.trained.items()}
        share = sum(weights.own_rows(w).numel() for w in weights.trained.values()) / sum(
            gradient.numel() for gradient in gradients.values()
        )
        if PartialState().is_main_process:
            torch.save((gradients, share), folder / "gradients.pt")
        return means

    return noted


def stall_in_the_second_save(runs, notes):
    """Each process leaves half of its part, and its id in `notes`."""
    save = torch.save

    def stalling(part, path):
        save(part, path)
        if path.parent.name.endswith("002"):
            os.truncate(path, path.stat().st_size // 2)
            (notes / str(os.getpid())).touch()
            time.sleep(600)

    with patch.object(torch, "save", stalling):
        train_all(runs)


def fail_in_the_second_process(runs):
    train_all(runs)
    PartialState().wait_for_everyone()
    if PartialState().process_index:
        raise WisecrackError("only the second fails")
    PartialState().wait_for_everyone()


if __name__ == "__main__":
    from training_runs import stall_in_the_second_save as work

    run_in_processes(partial(work, *pickle.loads(Path(sys.argv[1]).read_bytes())), 2)
