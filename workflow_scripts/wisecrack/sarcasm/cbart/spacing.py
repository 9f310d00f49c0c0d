"""Between ordinary text and CBART's, in which a space comes before punctuation."""

import re

_CLOSING = r"[.,!?;:%]+"
_MENDS = (
    (r'(?<!\S)" (.+?) "(?!\S)', r'"\1"'),
    (rf' (?={_CLOSING}(?:[\s"]|$))', ""),
    (r"(?<=\w) (?=n't\b)", ""),
    (r"(?<=\w)n 't\b", "n't"),
    (r" (?='(?:s|m|d|re|ve|ll)\b)", ""),
    (r"(?<=[$£€]) (?=\d)", ""),
    (r"(?<!\S)i(?=[\s,']|[.!?]$|$)", "I"),
)


def spaced(text: str) -> str:
    """As the released models' corpora are written, so that a keyword is always followed by a space."""
    return re.sub(rf"(?<=\w)(?={_CLOSING}(?: |$))", " ", " ".join(text.split()))


def detokenised(text: str) -> str:
    text = " ".join(text.split())
    for pattern, mended in _MENDS:
        text = re.sub(pattern, mended, text)
    return text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
