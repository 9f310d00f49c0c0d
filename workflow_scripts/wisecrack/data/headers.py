"""Column names that were probably meant for ones that we know."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

# Takes in a plural, a letter too few and two letters swapped, but not `source` for `score`.
_LEAST_LIKENESS = 0.8
# A table that began as one of our results has these, and they are meant.
_OUR_OWN = ("caption", "reason", "status")


def misspelt(names: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """Map each unknown name that is spelt nearly like a known and absent one to that one."""
    absent = [name for name in known if name not in names]
    return {
        name: close[0]
        for name in names
        if name not in (*known, *_OUR_OWN) and (close := get_close_matches(name, absent, 1, _LEAST_LIKENESS))
    }


def reworded(names: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """The same for names that hold the known one among other words, such as `data split`."""
    return {
        name: absent
        for name in names
        for absent in known
        if name not in known and absent not in names and absent in _singulars(re.split(r"[\W_]+", name))
    }


def _singulars(words: Iterable[str]) -> set[str]:
    return {form for word in words for form in (word, word.removesuffix("s"))}
