"""Pictures and captions in one space, from SigLIP or CLIP. Each is embedded once and then cached."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wisecrack.data.memo import read_or_compute
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.batches import batches
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Picture
from wisecrack.models.versions import versioned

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
        return self._checkpoint.config().get("model_type") == "clip"

    def pictures(self, pictures: Sequence[Picture]) -> np.ndarray:
        return self._rows(pictures, lambda picture: f"picture {picture.sha256}", self._see, "picture")

    def captions(self, captions: Sequence[str]) -> np.ndarray:
        return self._rows(captions, lambda caption: f"caption {caption}", self._read, "caption")

    def _rows[Item: (Picture, str)](
        self,
        items: Sequence[Item],
        name_of: Callable[[Item], str],
        embed: Callable[[list[Item]], Any],
        unit: str,
    ) -> np.ndarray:
        def compute(missing: list[Item]) -> Iterator[np.ndarray]:
            for batch in batches(missing, lambda batch: len(batch) <= BATCH):
                yield from (row / np.linalg.norm(row) for row in embed(batch).pooler_output.cpu().numpy())

        model = versioned(self._checkpoint.revision, "pictures", "judging")
        rows = read_or_compute(
            items,
            name_of,
            lambda name, _: self._store.read_array([model, name]),
            lambda missing: enumerate(self._checkpoint.verified(compute(missing))),
            lambda name, _, row: self._store.write_array([model, name], row),
            unit,
        )
        return np.stack(rows) if rows else np.empty((0, 1), dtype=np.float32)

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
        from wisecrack.models.judges import load_judge
        from wisecrack.models.pretrained import load_preprocessor

        checkpoint = self._checkpoint
        # float32, so that a metric does not depend on the machine.
        model = load_judge(checkpoint, "AutoModel", "a SigLIP or CLIP model", "float32")
        if not hasattr(model, "get_text_features"):
            raise WisecrackError(f"{checkpoint.name} is not a SigLIP or CLIP model")
        return model, load_preprocessor(checkpoint, "AutoProcessor")
