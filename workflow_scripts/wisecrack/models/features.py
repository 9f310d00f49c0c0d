"""The embeddings that stand for a picture in one vision-language model, kept in the cache."""

from pathlib import Path

import torch
from torch import Tensor

from wisecrack.data.store import Store
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Picture
from wisecrack.models.versions import versioned


class FeatureStore:
    """They are stored as bytes, since numpy has no bfloat16."""

    def __init__(self, checkpoint: Checkpoint, cache: Path) -> None:
        self._checkpoint = checkpoint
        self._store = Store(cache, "features")

    def read(self, picture: Picture, dtype: torch.dtype) -> Tensor | None:
        stored = self._store.read_array(self._key(picture, dtype))
        return None if stored is None else torch.from_numpy(stored).view(dtype)

    def write(self, picture: Picture, features: Tensor) -> None:
        self._checkpoint.verify()
        content = features.contiguous().view(torch.uint8).numpy()
        self._store.write_array(self._key(picture, features.dtype), content)

    def _key(self, picture: Picture, dtype: torch.dtype) -> list[str]:
        return [versioned(self._checkpoint.revision, "pictures", "writing"), str(dtype), picture.page_key]
