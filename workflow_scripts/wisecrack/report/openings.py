"""The openings that a method repeats: the plainest sign of captions that fit any picture."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

FEWEST_WORDS = 2
MOST_WORDS = 6
# Chinese and Japanese put no spaces between words, so there a character counts as one.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff]+")
_PUNCTUATION = "\"'\u2018\u2019\u201c\u201d\u300c\u300d.,:;!?()*-\u2014\u2026"


class Opening(NamedTuple):
    text: str
    captions: int
    share: float


def repeated_openings(captions: Sequence[str], top: int = 3) -> list[Opening]:
    """Group captions by their first two words, and quote each large group for as long as it agrees."""
    groups = defaultdict(list)
    for caption in captions:
        words = _first_words(caption)
        if len(words) >= FEWEST_WORDS:
            groups[tuple(map(_plain, words[:FEWEST_WORDS]))].append(words)
    repeated = sorted((group for group in groups.values() if len(group) > 1), key=len, reverse=True)
    return [Opening(_shared_start(group), len(group), len(group) / len(captions)) for group in repeated[:top]]


def _first_words(caption: str) -> list[re.Match[str]]:
    return list(islice(filter(_plain, _WORD.finditer(caption)), MOST_WORDS))


def _plain(word: re.Match[str]) -> str:
    return word[0].strip(_PUNCTUATION).replace("\u2019", "'").casefold()


def _shared_start(group: list[list[re.Match[str]]]) -> str:
    agreed = takewhile(lambda column: len(set(map(_plain, column))) == 1, zip(*group, strict=False))
    words = group[0][: len(list(agreed))]
    return words[0].string[words[0].start() : words[-1].end()].strip(_PUNCTUATION)
