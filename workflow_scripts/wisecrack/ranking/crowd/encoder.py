"""A frozen text encoder's middle layers, which say more about a joke than its output does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Precision
from wisecrack.models.versions import versioned

DEPTHS = (2, 4, 7)  # in twelfths of the encoder's layers
MOST_TOKENS = 48

_KIND = "a BERT-like text encoder"
_PROBE = "nobody told the walrus that the meeting had been moved."


class Encoder:
    """torch is imported only if something is not in the cache."""

    def __init__(self, checkpoint: Checkpoint, cache: Path, precision: Precision) -> None:
        self.checkpoint, self._precision = checkpoint, precision
        self._store = Store(cache, "ranker")

    def features(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each text: its tokens' mean state at each depth. The texts share one cache entry."""
        model = versioned(self.checkpoint.revision, "judging")
        key = [model, self._precision, DEPTHS, MOST_TOKENS, list(texts)]
        if (rows := self._store.read_array(key)) is None:
            by_place = dict(self._encode(list(texts)))
            rows = np.stack([by_place[place] for place in range(len(texts))], dtype=np.float16)
            self.checkpoint.verify()
            self._store.write_array(key, rows)
        return rows

    def signature(self) -> np.ndarray:
        """Tells encoders apart by what they do, so that a copy in a folder still counts as the same one."""
        return np.asarray(self.features([_PROBE])[0], dtype=np.float32)

    def _encode(self, texts: list[str]) -> Iterator[tuple[int, np.ndarray]]:
        import torch

        from wisecrack.models.judges import batch_tokens

        model, tokenizer, layers = self._loaded
        tokens = tokenizer(texts, truncation=True, max_length=MOST_TOKENS)["input_ids"]
        by_length = defaultdict(list)  # so that nothing is padded
        for place, ids in enumerate(tokens):
            by_length[len(ids)].append(place)
        for length, places in by_length.items():
            size = batch_tokens(model) // length
            for start in range(0, len(places), size):
                batch = places[start : start + size]
                inputs = torch.tensor([tokens[place] for place in batch], device=model.device)
                states = model(inputs, output_hidden_states=True).hidden_states
                means = torch.hstack([states[layer].float().mean(dim=1) for layer in layers])
                yield from zip(batch, means.cpu().numpy(), strict=True)

    @cached_property
    def _loaded(self) -> tuple[Any, Any, list[int]]:
        from wisecrack.models.judges import load_judge, load_tokenizer

        model = load_judge(self.checkpoint, "AutoModel", _KIND, self._precision)
        if not hasattr(getattr(model, "encoder", None), "layer"):
            raise WisecrackError(f"{self.checkpoint.name} is not {_KIND}")
        layers = [ceil(depth * len(model.encoder.layer) / 12) for depth in DEPTHS]
        del model.encoder.layer[max(layers) :]
        return model, load_tokenizer(self.checkpoint, model.config), layers
