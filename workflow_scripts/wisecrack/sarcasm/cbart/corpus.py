"""A text file's sentences, as tokens."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from wisecrack.errors import WisecrackError
from wisecrack.sarcasm.cbart.spacing import spaced
from wisecrack.sarcasm.cbart.vocabulary import CbartVocabulary

FEWEST_TOKENS, MOST_TOKENS = 10, 100
_LONGEST_LINE = 20 * MOST_TOKENS  # characters; a longer one is not worth tokenising
_LINES_AT_ONCE = 1000

Sentences = list[Sequence[int]]


def read_corpus(path: Path, vocabulary: CbartVocabulary, train: int, dev: int) -> tuple[Sentences, Sentences]:
    """The first sentences of a usable length, from <s> to </s>. The last of them are the dev set."""
    try:
        sentences = list(islice(_sentences(path, vocabulary), train + dev))
    except (OSError, UnicodeDecodeError) as error:
        raise WisecrackError(f"cannot read {path} as UTF-8 text: {error}") from None
    if len(sentences) < 2:
        raise WisecrackError(
            f"{path} has fewer than two lines of {FEWEST_TOKENS} to {MOST_TOKENS} tokens; "
            "a corpus has one sentence a line"
        )
    held_out = max(1, len(sentences) * dev // (train + dev))
    return sentences[:-held_out], sentences[-held_out:]


def _sentences(path: Path, vocabulary: CbartVocabulary) -> Iterator[Sequence[int]]:
    with path.open(encoding="utf-8-sig") as file:
        lines = (spaced(line) for line in file if len(line) <= _LONGEST_LINE)
        while batch := list(islice(lines, _LINES_AT_ONCE)):
            for tokens in vocabulary.encode(batch):
                if FEWEST_TOKENS <= len(tokens) <= MOST_TOKENS:
                    yield array("i", [vocabulary.start, *tokens, vocabulary.end])
