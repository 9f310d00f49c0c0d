"""BART's tokens, and which of them CBART may write."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from transformers import BartTokenizer

from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint

_UNWANTED = re.compile(r"[()\ufffd]|\.\.")  # U+FFFD is what a part of a character decodes to


class CbartVocabulary:
    def __init__(self, checkpoint: Checkpoint) -> None:
        # With `split_special_tokens`, a "<mask>" in a keyword or a corpus is text like any other.
        with checkpoint.reading():
            self.tokenizer = BartTokenizer.from_pretrained(checkpoint.folder(), split_special_tokens=True)
        special = set(self.tokenizer.all_special_ids)
        self.ordinary = [token for token in range(len(self.tokenizer)) if token not in special]
        if not self.ordinary:  # transformers makes up an empty tokenizer for a folder that has none
            raise WisecrackError(
                f"{checkpoint.name} has no tokenizer; copy BART's vocab.json and merges.txt into its folder"
            )
        self.start: int = self.tokenizer.bos_token_id
        self.end: int = self.tokenizer.eos_token_id
        self.mask: int = self.tokenizer.mask_token_id
        self.pad: int = self.tokenizer.pad_token_id

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """With a leading space, so that a word has the same tokens wherever it stands."""
        if not texts:
            return []
        return list(self.tokenizer([f" {text}" for text in texts], add_special_tokens=False).input_ids)

    @cached_property
    def pieces(self) -> list[str]:
        """Each token's text, which is empty for a special one."""
        tokens = [[token] for token in range(len(self.tokenizer))]
        return list(self.tokenizer.backend_tokenizer.decode_batch(tokens, skip_special_tokens=True))

    @cached_property
    def writable(self) -> np.ndarray:
        return np.array(
            [
                bool(piece.strip()) and piece.isprintable() and not _UNWANTED.search(piece)
                for piece in self.pieces
            ]
        )

    @cached_property
    def word_starts(self) -> np.ndarray:
        return np.array([piece.startswith(" ") for piece in self.pieces])
