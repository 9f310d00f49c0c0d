"""A model's tokenizer, as the penalty sees it: which tokens a text uses, and which spell a word."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import polars as pl
import regex
from tokenizers import Tokenizer

from wisecrack.data.store import digest
from wisecrack.data.unspaced import is_unspaced, spaced
from wisecrack.data.words import LETTERS
from wisecrack.errors import WisecrackError

COUNTS_SCHEMA = pl.Schema({"vocabulary": pl.String(), "token_id": pl.Int64(), "share": pl.Float64()})
_WORD = regex.compile(f"{LETTERS}(?:'{LETTERS})*")
_PROBE = " Two tokenizers with one vocabulary may still split unbelievably long words differently"


class Vocabulary:
    def __init__(self, model_folder: Path, stop_words_file: Path) -> None:
        tokenizer_file = model_folder / "tokenizer.json"
        if not tokenizer_file.is_file():
            raise WisecrackError(
                f"penalty tokens need the model's tokenizer, and {tokenizer_file} is missing"
            )
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        stop_words = stop_words_file.read_text(encoding="utf-8").split()
        # People drop the apostrophe from "don't", but "she'll" without it is another word.
        unpunctuated = (word.replace("'", "") for word in stop_words if word.endswith(("'t", "'re", "'ve")))
        self._stop_words = {*stop_words, *unpunctuated}

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two vocabularies only if counts made with one hold for the other."""
        tokens = self._tokenizer.get_vocab(with_added_tokens=False)
        return digest([tokens, self._tokens_of(_PROBE), sorted(self._stop_words)])[:16]

    def made(self, counts: pl.DataFrame) -> bool:
        """Whether a table from `shares` holds for this vocabulary."""
        return set(counts["vocabulary"]) == {self.fingerprint}

    def content_words(self, text: str) -> list[str]:
        """Lower-case words, without stop words, punctuation or numbers (and so without list markers)."""
        folded = unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'").replace("\u2018", "'")
        kept = (
            word.replace("'", "") for word in _WORD.findall(spaced(folded)) if word not in self._stop_words
        )
        return [word for word in kept if word not in self._stop_words]

    def tokens_in(self, word: str) -> list[int]:
        """The word's tokens as it stands inside a sentence."""
        before = "。" if is_unspaced(word) else "a"
        return self._tokens_of(before + ("" if is_unspaced(word) else " ") + word)[
            len(self._tokens_of(before)) :
        ]

    def document_counts(self, documents: Sequence[Sequence[str]]) -> Counter[int]:
        """In how many documents each token occurs. A document is all the texts of one picture."""
        tokens: dict[str, list[int]] = {}
        counts: Counter[int] = Counter()
        for document in documents:
            found = set(self.content_words(" ".join(document)))
            tokens.update({word: self.tokens_in(word) for word in found if word not in tokens})
            counts.update({token for word in found for token in tokens[word]})
        return counts

    def shares(self, documents: Sequence[Sequence[str]]) -> pl.DataFrame:
        """The share of documents with each token, marked with this vocabulary's fingerprint."""
        counts = sorted(self.document_counts(documents).items())
        rows = [(self.fingerprint, token, count / len(documents)) for token, count in counts]
        return pl.DataFrame(rows, COUNTS_SCHEMA, orient="row")

    @cached_property
    def spellings(self) -> list[str]:
        """Each token's text by id, with the space that it puts before itself."""
        anchor = self._tokens_of("a")
        pairs = [[*anchor, token] for token in range(self._tokenizer.get_vocab_size())]
        skip = len(self._tokenizer.decode(anchor))
        return [text[skip:] for text in self._tokenizer.decode_batch(pairs)]

    def variants(self, word: str) -> list[int]:
        """The single tokens that spell the whole word, in any case and with or without a space."""
        return self._by_word.get(word, [])

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        tokens = defaultdict(list)
        for token, text in enumerate(self.spellings):
            tokens[text.removeprefix(" ").lower()].append(token)
        return dict(tokens)

    def _tokens_of(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)
