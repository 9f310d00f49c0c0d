"""Picks the in-process back end for a model."""

from pathlib import Path

from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Backend, Precision
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network


def load_backend(
    checkpoint: Checkpoint, precision: Precision, cache: Path, adapter: Path | None = None
) -> Backend:
    return LocalModel(Network.load(checkpoint, precision, cache), adapter)
