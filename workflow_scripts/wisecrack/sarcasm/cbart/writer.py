"""Sentences that hold the given keywords, whole and in order."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wisecrack.data.store import digest
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Precision

if TYPE_CHECKING:
    from wisecrack.sarcasm.cbart.refinement import Refiner

BATCH = 64
# In config.json. The weights cannot tell: BART for MNLI has a head of the same name and shape.
CBART_KEY = "encoder_loss_type"


def is_cbart(checkpoint: Checkpoint) -> bool:
    return Path(checkpoint.path, "config.json").is_file() and CBART_KEY in checkpoint.config()


class CbartWriter:
    """torch is imported, and the model loaded, only when there is something to write."""

    def __init__(self, checkpoint: Checkpoint, precision: Precision = "auto", top_p: float = 0.9) -> None:
        self._checkpoint, self._precision, self._top_p = checkpoint, precision, top_p

    def write(self, keyword_sets: Sequence[Sequence[str]], count: int, seed: int) -> list[list[str]]:
        """`count` sampled sentences for each set. A sentence's random numbers do not depend on other sets."""
        chains = [(list(keywords), chain) for keywords in keyword_sets for chain in range(count)]
        sentences = []
        for start in range(0, len(chains), BATCH):
            sentences += self._sentences(chains[start : start + BATCH], seed)
            self._checkpoint.verify()
        return [sentences[place * count : (place + 1) * count] for place in range(len(keyword_sets))]

    def _sentences(self, chains: list[tuple[list[str], int]], seed: int) -> list[str]:
        from wisecrack.sarcasm.cbart.drafts import Draft

        vocabulary = self._refiner.vocabulary
        drafts = [Draft.of(keywords, vocabulary) for keywords, _ in chains]
        randoms = [np.random.default_rng(int(digest([seed, chain]), 16)) for chain in chains]
        return [draft.text(vocabulary) for draft in self._refiner.refine(drafts, randoms)]

    @cached_property
    def _refiner(self) -> Refiner:
        from wisecrack.models.hardware import best_device, best_dtype
        from wisecrack.sarcasm.cbart.model import load_cbart
        from wisecrack.sarcasm.cbart.refinement import Refiner
        from wisecrack.sarcasm.cbart.vocabulary import CbartVocabulary

        device = best_device()
        model = load_cbart(self._checkpoint, best_dtype(device, self._precision)).to(device)
        return Refiner(model, CbartVocabulary(self._checkpoint), self._top_p)
