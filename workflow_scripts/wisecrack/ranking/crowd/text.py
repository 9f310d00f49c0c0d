"""A caption as the ranker reads it."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from itertools import chain

import numpy as np
import regex
from scipy.sparse import csr_array

from wisecrack.data.words import WORD

BUCKETS = 2**18
LONGEST_PHRASE = 3

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_QUOTED = re.compile(r"""(["'])([^"]*)\1\.?""")
_WORD = f"(?:{WORD}|_)+(?:'(?:{WORD}|_)+)?"
_TOKEN = regex.compile(rf"{_WORD}|\S")


def tidy(caption: str) -> str:
    """Without what tells only how it was typed: case, spacing, outer quotes and a missing full stop."""
    text = unicodedata.normalize("NFKC", caption).translate(_STRAIGHT_QUOTES).lower()
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[2].strip()
    return f"{text}." if text[-1:].isalnum() else text


def bare(caption: str) -> str:
    """Its words alone."""
    return " ".join(regex.findall(_WORD, tidy(caption)))


def phrases(texts: Sequence[str]) -> csr_array:
    """One row of unit length for each tidy text, which marks the hashes of its phrases."""
    rows = [_hashes(text) for text in texts]
    counts = np.array([len(row) for row in rows], dtype=np.int32)
    values = np.repeat(counts**-0.5, counts).astype(np.float32)
    columns = np.fromiter(chain.from_iterable(rows), dtype=np.int32)
    return csr_array((values, columns, np.r_[0, counts.cumsum()]), shape=(len(rows), BUCKETS))


def _hashes(text: str) -> list[int]:
    tokens = ["^", *_TOKEN.findall(text), "$"]
    runs = (
        " ".join(tokens[start : start + length])
        for length in range(1, LONGEST_PHRASE + 1)
        for start in range(len(tokens) - length + 1)
    )
    return sorted({zlib.crc32(run.encode()) % BUCKETS for run in runs})
