"""A model's weights in eight bits, kept in the cache so that each is rounded once."""

import zlib
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from wisecrack.data.atomic import replacing
from wisecrack.data.store import Store
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.eight_bit import Rounded, rounded_weight
from wisecrack.models.versions import versioned


class EightBitStore:
    """Its files are mapped. The cache's usual gzip would take as long to read as rounding takes."""

    def __init__(self, checkpoint: Checkpoint, dtype: torch.dtype, cache: Path | None) -> None:
        self._checkpoint, self._dtype = checkpoint, dtype
        self._store = cache and Store(cache, "weights")

    def rounded(self, name: str, weight: Tensor) -> Rounded:
        if not self._store:
            return rounded_weight(weight, self._dtype)
        key = [versioned(self._checkpoint.revision, "writing"), str(self._dtype), name]
        path = self._store.path(key, ".safetensors")
        if stored := _read(path):
            return stored
        made = rounded_weight(weight, self._dtype)
        self._checkpoint.verify()
        # A full or read-only cache costs only the time to round again.
        with suppress(OSError), replacing(path, durable=False) as draft:
            draft.write_bytes(save(made._asdict(), _checksum(made)))
        return _read(path) or made


def _read(path: Path) -> Rounded | None:
    with suppress(OSError, SafetensorError), safe_open(path, "pt") as file:
        stored = Rounded(*map(file.get_tensor, Rounded._fields))
        if file.metadata() == _checksum(stored):
            return stored
    return None


def _checksum(rounded: Rounded) -> dict[str, str]:
    return {name: str(zlib.crc32(each.numpy().data)) for name, each in rounded._asdict().items()}
