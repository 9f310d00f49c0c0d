"""What can be wrong with a line that a model wrote. A false alarm costs only another try."""

import re

import regex

from wisecrack.data.unspaced import spaced
from wisecrack.data.words import WORD

_REFUSAL = re.compile(
    r"""\bas\ an\ ai\b
    | ^申し訳(?:ありません|ございません).{0,80}(?:できません|いたしかねます)
    | \bI(?:\ can.?t|\ cannot|\ won.t|(?:.m|\ am)\ (?:unable|not\ able|not\ allowed)\ to)\ (?:
        assist | comply | fulfil
        | (?:do|help(?:\ you)?\ with)\ (?:that|this|your\ request)
        | (?:help\ )?(?:with\ )?(?:identif|describ|analy|caption|creat|generat|provid|writ|mak|pick|choos)
          .{0,60}(?:caption|joke|content|image|picture|photo|people|person|these)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_ABBREVIATION_LAST = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St|Prof)\.$")
_WORD = regex.compile(WORD)
ECHO_RUN = 3
ECHO_SHARE = 0.6
LONG_WORD = 4


def words(text: str) -> list[str]:
    return list(_WORD.findall(spaced(text.casefold())))


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def stops_short(text: str) -> bool:
    """Whether the full stop that ended the text was only that of a title."""
    return bool(_ABBREVIATION_LAST.search(text))


def is_echo(text: str, question: str) -> bool:
    """Whether the text mostly repeats runs of words from the question, or has no long word of its own."""
    runs, asked = _runs(text), set(_runs(question))
    long_words = {word for word in _WORD.findall(text.casefold()) if len(word) >= LONG_WORD}
    if long_words and long_words <= set(words(question)):
        return True
    return bool(runs) and sum(run in asked for run in runs) >= ECHO_SHARE * len(runs)


def is_loop(text: str) -> bool:
    runs = _runs(text)
    stutters = sum(len(set(run)) == 1 for run in runs)
    return len(set(runs)) < len(runs) / 2 or stutters > 1


def _runs(text: str) -> list[tuple[str, ...]]:
    found = words(text)
    return [tuple(found[start : start + ECHO_RUN]) for start in range(len(found) - ECHO_RUN + 1)]
