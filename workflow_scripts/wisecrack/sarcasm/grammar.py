"""Grammaticality in EGRM's ranking: how surprised BERT is by each token, given all the others."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from wisecrack.data.memo import remembered
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Precision
from wisecrack.models.versions import versioned

# Every token costs a pass over the whole text, so a runaway text must not get all that BERT could read.
MOST_TOKENS = 128
MODEL_TYPES = ("bert", "roberta", "xlm-roberta")


class Grammar:
    """torch is imported only if something is not in the cache."""

    def __init__(self, checkpoint: Checkpoint, cache: Path, precision: Precision = "auto") -> None:
        self._checkpoint = checkpoint
        self._precision = precision
        self._store = Store(cache, "perplexities")

    def perplexities(self, texts: Sequence[str], context: Sequence[str] | None = None) -> list[float]:
        """Pseudo-perplexity: exp of the mean loss of a text's tokens, each masked in turn.

        `context` has what comes before each text, which is seen but neither masked nor counted. What is too
        long loses the start of its context, and then its own tail. A text with no token gets infinity.
        """
        pairs = list(zip([""] * len(texts) if context is None else context, texts, strict=True))
        identity = [versioned(self._checkpoint.revision, "judging"), self._precision]
        return remembered(self._store, pairs, lambda pair: [*identity, *pair], self._measure, unit="text")

    def _measure(self, pairs: list[tuple[str, str]]) -> Iterator[float]:
        from wisecrack.models.masked import masked_losses

        model, tokenizer = self._loaded
        for before, text in pairs:
            tokens, counted = _encode(tokenizer, before, text)
            losses = masked_losses(model, tokens, counted, tokenizer.mask_token_id)
            self._checkpoint.verify()
            yield math.exp(sum(losses) / len(losses)) if losses else math.inf

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from wisecrack.models.judges import load_judge, load_tokenizer

        checkpoint = self._checkpoint
        model = load_judge(checkpoint, "AutoModelForMaskedLM", "a masked language model", self._precision)
        if (model_type := model.config.model_type) not in MODEL_TYPES:
            raise WisecrackError(f"{checkpoint.name} is a {model_type} model; grammar needs BERT or RoBERTa")
        return model, load_tokenizer(checkpoint, model.config)


def _encode(tokenizer: Any, before: str, text: str) -> tuple[list[int], range]:
    """The tokens of both as one sequence, and the positions of the text's own."""
    room = min(MOST_TOKENS, tokenizer.model_max_length) - 2
    # RoBERTa makes the space a part of the word that follows it.
    spaced = f" {text}" if before and text else text
    own, seen = (tokenizer.encode(part, add_special_tokens=False, verbose=False) for part in (spaced, before))
    own = own[:room]
    kept = [*seen, *own][-room:]
    end = 1 + len(kept)
    return [tokenizer.cls_token_id, *kept, tokenizer.sep_token_id], range(end - len(own), end)
