"""Picks the in-process back end for a model, and the form in which it is fine-tuned."""

from pathlib import Path

from wisecrack.errors import WisecrackError
from wisecrack.models.adapter_files import is_fully_tuned
from wisecrack.models.blip import Blip
from wisecrack.models.captioner import Captioner
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.chooser import Chooser
from wisecrack.models.interface import Backend, Precision
from wisecrack.models.loading import load_model, read_config
from wisecrack.models.local import LocalModel
from wisecrack.models.network import TEXT_TYPES, Network, runs_on_trees
from wisecrack.models.padded import PaddedModel, PaddedTextModel
from wisecrack.models.text_chat import TextChat

Student = Network | Blip


def load_backend(
    checkpoint: Checkpoint,
    precision: Precision,
    cache: Path,
    adapter: Path | None = None,
    head: Path | None = None,
) -> Backend:
    """Token trees where the architecture allows them, and transformers' own generate() for the rest."""
    config = read_config(checkpoint)
    if head:
        if not runs_on_trees(config):
            raise WisecrackError(f"{checkpoint.name} is a {config.model_type} model, which takes no chooser")
        return Chooser(checkpoint, precision, cache, head)
    if config.model_type == "blip":
        return Captioner(Blip(checkpoint, precision), adapter)
    if runs_on_trees(config):
        has_own_projector = adapter and is_fully_tuned(adapter)
        return LocalModel(Network.load(checkpoint, precision, None if has_own_projector else cache), adapter)
    model, chat = load_model(checkpoint, precision, cache)
    if isinstance(chat, TextChat):
        return PaddedTextModel(model, chat, adapter)
    return PaddedModel(model, chat, adapter)


def load_student(checkpoint: Checkpoint, precision: Precision, cache: Path | None) -> Student:
    config = read_config(checkpoint)
    if config.model_type == "blip":
        return Blip(checkpoint, precision)
    if runs_on_trees(config):
        return Network.load(checkpoint, precision, cache)
    raise WisecrackError(
        f"{checkpoint.name} is a {config.model_type} model; "
        "only SmolVLM, LLaVA-1.5, BLIP and text-only models with no sliding window "
        f"({', '.join(TEXT_TYPES)}) can be fine-tuned"
    )
