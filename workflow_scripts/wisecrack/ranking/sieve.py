"""Candidates that are not worth scoring."""

import re
from itertools import pairwise

from wisecrack.evaluation.tokenizers import tokenize
from wisecrack.ranking.phrases import StockPhrases

FEWEST_WORDS, MOST_WORDS = 3, 18
_JUNK = re.compile(r"[<>\[\]{}@#|_*()\\\ufffd]|https?:|www\.|[,:;]$", re.IGNORECASE)
_ABOUT_THE_TASK = re.compile(
    r"\b(?:this|the) (?:image|picture|photo(?:graph)?|cartoon|drawing|illustration|comic|scene)\b"
    r"|\b(?:caption|one-line|punchline|joke|witty|character)s?\b|^(?:this happened|it is strange to see)",
    re.IGNORECASE,
)
_SPOKEN = re.compile(r"\b(?:I|me|my|you|your|we|us|our|let's)\b|[?!]", re.IGNORECASE)
_REPORTED = re.compile(
    r"\b(?:is|are) (?!(?:no|some|any|every)thing)\w{2,}ing\b"
    r"|\b(?:sits?|sitting|stands?|standing|lies|lying|walks?|walking) (?:at|on|in|by|next|near|behind)\b"
    r"|^there (?:is|are|was|were)\b",
    re.IGNORECASE,
)


def flaw_of(caption: str, stock: StockPhrases) -> str | None:
    (words,) = tokenize([caption], "simple")
    pairs = list(pairwise(words))
    if (
        not FEWEST_WORDS <= len(words) <= MOST_WORDS
        or _JUNK.search(caption)
        or len(set(pairs)) < len(pairs) - 2
    ):
        return "junk"
    if _ABOUT_THE_TASK.search(caption) or (_REPORTED.search(caption) and not _SPOKEN.search(caption)):
        return "literal"
    return "stock opening" if stock.opens(words) else None
