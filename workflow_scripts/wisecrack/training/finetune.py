"""One fine-tuning run, from a model's files to a finished adapter."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Example
from wisecrack.models.network import Network
from wisecrack.training.checkpoints import last_complete
from wisecrack.training.recipe import Recipe
from wisecrack.training.trainer import TreeTrainer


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

    `folder` must belong to these arguments alone. `penalty` gives the weight of each penalty token's id.
    """
    train, dev = ([example for example in split if example.answers] for split in (train, dev))
    if not train:
        raise WisecrackError(f"{checkpoint.name} has nothing to learn from: no training picture has a text")
    checkpoints = folder / "checkpoints"
    network = Network.load(checkpoint, recipe.precision, cache)
    trainer = TreeTrainer(network, train, dev, recipe, penalty, checkpoints)
    saved = last_complete(checkpoints)
    trainer.args.eval_on_start = bool(dev) and not saved
    trainer.train(resume_from_checkpoint=saved and str(saved))

    draft = checkpoints / "adapter"
    trainer.model.active_peft_config.base_model_name_or_path = checkpoint.name
    trainer.model.save_pretrained(draft, save_embedding_layers=False)
    (draft / "README.md").unlink()  # an empty model card, but for the path of the base model
    (draft / "curve.json").write_text(json.dumps(trainer.curve), encoding="utf-8")
    draft.rename(folder / "adapter")
    shutil.rmtree(checkpoints)
