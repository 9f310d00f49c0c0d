"""Plain BART models: COMET's beams, and sentences filled in around keywords."""

import json
import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from wisecrack.data.memo import remembered
from wisecrack.data.store import Store
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Precision
from wisecrack.models.versions import versioned
from wisecrack.paths import RESOURCES

MOST_TOKENS = 24


def frames() -> list[str]:
    return (RESOURCES / "sarcasm" / "frames.txt").read_text(encoding="utf-8").splitlines()


class Bart:
    def __init__(self, checkpoint: Checkpoint, precision: Precision, cache: Path) -> None:
        self._checkpoint, self._precision = checkpoint, precision
        self._store = Store(cache, "beams")

    def beams(self, inputs: Sequence[str], count: int) -> list[list[str]]:
        """The likeliest outputs for each input, best first."""

        def search(missing: list[str]) -> Iterator[list[str]]:
            return (self._generate([text], num_beams=count, num_return_sequences=count) for text in missing)

        identity = [versioned(self._checkpoint.revision, "writing"), self._precision, count]
        identity += self._old_added_tokens
        return remembered(self._store, inputs, lambda text: [*identity, text], search)

    def write(self, keyword_sets: Sequence[Sequence[str]], count: int, seed: int) -> list[list[str]]:
        """BART fills in a mask before each keyword. Without a frame in front, it writes news headlines."""
        import torch

        gap, luck = f" {self._loaded[1].mask_token} ", random.Random(seed)
        gapped = [
            f"{gap.join([luck.choice(frames()), *words])}." for words in keyword_sets for _ in range(count)
        ]
        torch.manual_seed(seed)
        texts = self._generate(gapped, do_sample=True, top_k=10, temperature=0.7, num_beams=1)
        return [texts[start : start + count] for start in range(0, len(texts), count)]

    def _generate(self, inputs: list[str], **manner: Any) -> list[str]:
        model, tokenizer = self._loaded
        limit = model.config.max_position_embeddings
        encoded = tokenizer(inputs, padding=True, truncation=True, max_length=limit, return_tensors="pt")
        tokens = model.generate(
            **encoded.to(model.device), max_new_tokens=MOST_TOKENS, min_length=0, **manner
        )
        self._checkpoint.verify()
        return [text.strip() for text in tokenizer.batch_decode(tokens, skip_special_tokens=True)]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from tokenizers import AddedToken

        from wisecrack.models.judges import load_judge
        from wisecrack.models.pretrained import load_preprocessor

        model = load_judge(self._checkpoint, "AutoModelForSeq2SeqLM", "a BART model", self._precision)
        tokenizer = load_preprocessor(self._checkpoint, "AutoTokenizer")
        tokenizer.add_tokens([AddedToken(text, lstrip=True, rstrip=True) for text in self._old_added_tokens])
        return model, tokenizer

    @cached_property
    def _old_added_tokens(self) -> list[str]:
        """Such as COMET's relations. The transformers that saved them dropped the spaces around each."""
        folder = self._checkpoint.folder()
        if (folder / "tokenizer.json").exists() or not (folder / "added_tokens.json").exists():
            return []
        with self._checkpoint.reading():
            return list(json.loads((folder / "added_tokens.json").read_bytes()))
