"""The log-odds that a text is offensive, by an encoder with the screen's weights. Each is read once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from wisecrack.data.memo import remembered
from wisecrack.data.store import Store, file_digest
from wisecrack.errors import WisecrackError, cause_of
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.classifier import WINDOW


class TunedEncoder:
    """torch is imported only if something is not in the cache."""

    def __init__(self, checkpoint: Checkpoint, weights: Path, cache: Path) -> None:
        self._checkpoint, self._weights = checkpoint, weights
        self._store = Store(cache, "screen")
        self._identity = [checkpoint.revision, file_digest(weights)]

    def log_odds(self, texts: Sequence[str]) -> list[float]:
        return remembered(self._store, texts, lambda text: [*self._identity, text], self._read, unit="text")

    def _read(self, texts: list[str]) -> Iterator[float]:
        from wisecrack.models.judges import batch_tokens
        from wisecrack.safety.encoder import by_length, mean_states, tokenised

        model, tokenizer, weights = self._loaded
        for start in range(0, len(texts), WINDOW):
            tokens = tokenised(tokenizer, texts[start : start + WINDOW])
            odds: dict[int, float] = {}
            for rows in by_length(tokens, range(len(tokens)), batch_tokens(model)):
                states = mean_states(model, tokenizer, [tokens[row] for row in rows]).cpu()
                found = states @ weights["head.weight"] + weights["head.bias"]
                odds.update(zip(rows, found.tolist(), strict=True))
            yield from (odds[row] for row in range(len(tokens)))

    @cached_property
    def _loaded(self) -> tuple[Any, Any, dict[str, Any]]:
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        from wisecrack.models.judges import load_judge, load_tokenizer
        from wisecrack.safety.encoder import KIND, signature

        try:
            weights = load_file(self._weights)
            expected = weights["signature"]
        except (SafetensorError, KeyError) as error:
            raise WisecrackError(f"{self._weights} holds no screen's weights: {cause_of(error)}") from None
        # In 16 bits, the other texts of a batch could round a caption across a cut-off.
        model = load_judge(self._checkpoint, "AutoModel", KIND, "float32")
        is_encoder = hasattr(getattr(model, "encoder", None), "layer")
        # Training may have seen these weights in 16 bits.
        if not (is_encoder and signature(model).allclose(expected, rtol=0.01, atol=1e-4)):
            raise WisecrackError(
                f"screen.classifier: {self._checkpoint.name} is neither a text classifier "
                f"nor the encoder that {self._weights.name} was trained on"
            )
        for name in (key.removesuffix(".up") for key in weights if key.endswith(".up")):
            update = weights[f"{name}.up"].float() @ weights[f"{name}.down"].float()
            model.get_submodule(name).weight.add_(update.to(model.device))
        return model, load_tokenizer(self._checkpoint, model.config), weights
