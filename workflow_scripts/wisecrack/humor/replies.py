"""Reads what a model wrote, however it was dressed up, and says what is wrong with it."""

import re

_NUMBER = re.compile(r"^\s*(?:\*\*|#+ )?\(?\d{1,3}(?:[.):]|\s+[-\u2013])(?!\d)(?:\*\*)?\s*")
_BULLET = re.compile(r"^\s*[-*+\u2022]\s+")
_LABEL = re.compile(r"^(?:(?:(?:best|funny|humorous) )*caption|description|answer):\s*", re.IGNORECASE)
_QUOTED = re.compile(r'^["“”](?P<inside>[^"“”]*)(?:["“”](?P<after>\W*))?$')
_SENTENCES = re.compile(r".*[.!?。](?!\w)", re.DOTALL)
_REFUSAL = re.compile(
    r"\bas an ai\b|\bI(?: can.?t| cannot| won.t|(?:.m| am) (?:unable|not able) to) "
    r"(?:help (?:you )?with|assist|comply|fulfil"
    r"|(?:identify|describe|analy[sz]e) .*(?:image|picture|photo|people|person)"
    r"|(?:create|generate|provide|write) .*(?:caption|joke|content))",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+")
ECHO_RUN = 3
ECHO_SHARE = 0.6
LONG_WORD = 4


def tidy(text: str) -> str:
    """One line, without code fences, bold marks, a label, or quotation marks around the whole."""
    text = " ".join(re.sub(r"```\w*|\*\*|^#+ ", " ", text, flags=re.MULTILINE).split())
    text = _LABEL.sub("", text)
    if quoted := _QUOTED.match(text):
        text = quoted["inside"].strip().removesuffix(",")
        if text[-1:].isalnum():
            text += re.sub(r"[^.!?]", "", quoted["after"] or "")[:1]
    return text


def capitalised(text: str) -> str:
    """With a capital first, unless the first word is one like "eBay"."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def whole_sentences(text: str) -> str:
    """What a reply that was cut off had finished saying."""
    finished = _SENTENCES.match(text)
    return finished[0] if finished else ""


def list_items(text: str) -> list[str]:
    """The items of the reply's list. Lines around it, such as a preamble, are left out."""
    lines = text.splitlines()
    marker = _NUMBER if any(map(_NUMBER.match, lines)) else _BULLET
    return [item for line in filter(marker.match, lines) if (item := tidy(marker.sub("", line)))]


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def is_echo(text: str, question: str) -> bool:
    """Whether the text mostly repeats runs of words from the question, or has no long word of its own."""
    runs, asked = _runs(text), set(_runs(question))
    long_words = {word for word in words(text) if len(word) >= LONG_WORD}
    if long_words and long_words <= set(words(question)):
        return True
    return bool(runs) and sum(run in asked for run in runs) >= ECHO_SHARE * len(runs)


def is_loop(text: str) -> bool:
    runs = _runs(text)
    return len(set(runs)) < len(runs) / 2


def _runs(text: str) -> list[tuple[str, ...]]:
    found = words(text)
    return [tuple(found[start : start + ECHO_RUN]) for start in range(len(found) - ECHO_RUN + 1)]
