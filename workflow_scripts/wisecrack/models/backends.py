"""Picks the in-process back end for a model."""

from pathlib import Path

from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Backend, Precision
from wisecrack.models.loading import load_model, read_config
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network, runs_on_trees
from wisecrack.models.padded import PaddedModel


def load_backend(
    checkpoint: Checkpoint, precision: Precision, cache: Path, adapter: Path | None = None
) -> Backend:
    """Token trees where the architecture allows them, and transformers' own generate() for the rest."""
    if runs_on_trees(read_config(checkpoint)):
        return LocalModel(Network.load(checkpoint, precision, cache), adapter)
    return PaddedModel(*load_model(checkpoint, precision), adapter)
