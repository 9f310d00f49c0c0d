"""Pictures and captions in one space, from SigLIP or CLIP. Each is embedded once and then cached."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Picture
from wisecrack.progress import progress

Item = TypeVar("Item", Picture, str)

BATCH = 16
LONGEST_SIDE = 768


class Embedder:
    """Rows have unit length. torch is imported only if something is not in the cache."""

    def __init__(self, checkpoint: Checkpoint, cache: Path) -> None:
        self._checkpoint = checkpoint
        self._store = Store(cache, "embeddings")

    @cached_property
    def is_clip(self) -> bool:
        """Only then is a cosine on the scale of CLIPScore."""
        config = json.loads((self._checkpoint.folder() / "config.json").read_bytes())
        return bool(config.get("model_type") == "clip")

    def pictures(self, pictures: Sequence[Picture]) -> np.ndarray:
        return self._cached(pictures, [f"picture {picture.sha256}" for picture in pictures], self._see)

    def captions(self, captions: Sequence[str]) -> np.ndarray:
        return self._cached(captions, [f"caption {caption}" for caption in captions], self._read)

    def _cached(
        self, items: Sequence[Item], names: list[str], embed: Callable[[list[Item]], Any]
    ) -> np.ndarray:
        keys = {item: [self._checkpoint.revision, name] for item, name in zip(items, names, strict=True)}
        rows = {item: row for item, key in keys.items() if (row := self._store.read_array(key)) is not None}
        missing = [item for item in keys if item not in rows]
        batches = [missing[start : start + BATCH] for start in range(0, len(missing), BATCH)]
        for batch in progress(batches, len(batches), unit="batch"):
            for item, row in zip(batch, embed(batch).pooler_output.cpu().numpy(), strict=True):
                rows[item] = row / np.linalg.norm(row)
                self._store.write_array(keys[item], rows[item])
        return np.stack([rows[item] for item in items]) if items else np.empty((0, 1), dtype=np.float32)

    def _see(self, pictures: list[Picture]) -> Any:
        model, processor = self._loaded
        inputs = processor(images=[picture.load(LONGEST_SIDE) for picture in pictures], return_tensors="pt")
        return model.get_image_features(**inputs.to(model.device))

    def _read(self, captions: list[str]) -> Any:
        model, processor = self._loaded
        inputs = processor.tokenizer(
            captions,
            # SigLIP reads the last position, so it works only on text padded as it was in training.
            # CLIP reads the first end token and sees nothing after it, so a caption must not hold one.
            padding="longest" if self.is_clip else "max_length",
            split_special_tokens=self.is_clip,
            truncation=True,
            max_length=model.config.text_config.max_position_embeddings,
            return_tensors="pt",
        )
        return model.get_text_features(input_ids=inputs["input_ids"].to(model.device))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoProcessor

        from wisecrack.models.judges import load_judge

        checkpoint = self._checkpoint
        # float32, so that a metric does not depend on the machine.
        model = load_judge(checkpoint, "AutoModel", "a SigLIP or CLIP model", "float32")
        if not hasattr(model, "get_text_features"):
            raise WisecrackError(f"{checkpoint.name} is not a SigLIP or CLIP model")
        return model, AutoProcessor.from_pretrained(checkpoint.folder())
