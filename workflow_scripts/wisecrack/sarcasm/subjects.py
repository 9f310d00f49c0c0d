"""What a plain caption is about, and the complaints that suit such a thing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from wisecrack.sarcasm.lexicon import Lexicon, words_of
from wisecrack.sarcasm.valence import article_for, word_list

_MEDIUM = (
    r"(?:close[- ]?up|image|photo(?:graph)?|picture|cartoon|drawing|illustration|sketch|painting|view|shot)"
)
_STYLE = r"(?:black[- ]and[- ]white|blurry|simple|digital|line|aerial|old|vintage|colou?r(?:ful)?)"
_FRAME = re.compile(
    rf"An? (?:(?:{_STYLE}|{_MEDIUM}),? )*{_MEDIUM} (?:of|show(?:s|ing)|depict(?:s|ing)|featur(?:es|ing)) "
)
_COUNT = r"(?:the|some|several|two|three|four|five|six)"
_PARTS = re.compile(rf"(?:an? |({_COUNT}) )?(?:cartoon (?!character))?(\w.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Subject:
    determiner: str  # empty for "a"
    rest: str

    def called(self, adjective: str = "") -> str:
        phrase = f"{adjective} {self.rest}".lstrip()
        return f"{self.determiner or article_for(phrase)} {phrase}"

    def complaints(self, lexicon: Lexicon) -> Sequence[str]:
        """Those of the first thing that is listed, unless the caption has moved on to another by then."""
        words = words_of(self.rest)
        for word, following in zip(words, [*words[1:], ""], strict=True):
            names = [f"{word}-{form}" for form in lexicon.lemmas(following)] + sorted(lexicon.lemmas(word))
            if found := next(filter(None, map(_complaints().get, names)), None):
                return found
            if word in lexicon.stop_words and word not in ("of", "and"):
                break
        return ()


def subject_of(caption: str) -> Subject | None:
    """Words such as "A close up of" are left out, or the praise would land on them."""
    frame = _FRAME.match(caption)
    if not frame and not caption.startswith(("A ", "An ")):
        return None
    shown = caption[frame.end() :] if frame else caption
    if not (parts := _PARTS.match(shown)):
        return None
    is_bare = not parts[1] and not re.match(r"an? ", shown, re.IGNORECASE)  # as in "a view of mountains"
    return Subject("some" if is_bare else parts[1] or "", parts[2])


@cache
def _complaints() -> dict[str, list[str]]:
    rows = (line.split(":") for line in word_list("complaints.txt"))
    return {thing: complaints.split() for complaints, things in rows for thing in things.split()}
