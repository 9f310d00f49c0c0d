"""What a plain caption is about, and the complaints that suit such a thing."""

import re
from dataclasses import dataclass
from functools import cache

from wisecrack.sarcasm.lexicon import Lexicon, words_of
from wisecrack.sarcasm.valence import article_for, word_table

_MEDIUM = (
    r"(?:close[- ]?up|image|photo(?:graph)?|picture|cartoon|drawing|illustration|sketch|painting|view|shot)"
)
_STYLE = r"(?:black[- ]and[- ]white|blurry|simple|digital|line|aerial|old|vintage|colou?r(?:ful)?)"
_SHOWS = r"(?:of|with|show(?:s|ing)|depict(?:s|ing)|featur(?:es|ing))"
_FRAME = re.compile(rf"[Aa]n? (?:(?:{_STYLE}|{_MEDIUM}),? )*{_MEDIUM} {_SHOWS} ")
_DETERMINER = re.compile(
    r"(?:an?|(the|his|her|their|some|several|many|one|two|three|four|five|six|\d+)) (?=\w)", re.IGNORECASE
)
_NO_SUBJECT = {"character", "drawing", "image", "scene", "showing", "shows"}


@dataclass(frozen=True)
class Subject:
    determiner: str  # empty for "a"
    rest: str

    def called(self, adjective: str = "") -> str:
        phrase = f"{adjective} {self.rest}".lstrip()
        return f"{self.determiner or article_for(phrase)} {phrase}"

    def complaints(self, lexicon: Lexicon) -> tuple[str, ...]:
        """Those of the first thing that is listed, unless the caption has moved on to another by then."""
        words = words_of(self.rest)
        for word, following in zip(words, [*words[1:], ""], strict=True):
            names = [f"{word}-{form}" for form in lexicon.lemmas(following)] + sorted(lexicon.lemmas(word))
            if found := next(filter(None, map(_complaints().get, names)), None):
                return found
            if word in lexicon.stop_words and word not in ("of", "and"):
                break
        return ()


def subject_of(caption: str, lexicon: Lexicon) -> Subject | None:
    """Words such as "A close up of" are left out, or the praise would land on them."""
    if frame := _FRAME.match(caption):
        shown = caption[frame.end() :]
        if _DETERMINER.match(shown):
            return subject_of(shown, lexicon)
        first = shown.partition(" ")[0].rstrip(".,")
        if first.isalpha() and first.islower() and first not in lexicon.stop_words:  # "a view of mountains"
            return Subject("some", shown)
    if not (determiner := _DETERMINER.match(caption)):
        return None
    rest = caption[determiner.end() :]
    following = re.match(r"cartoon (\w+)", rest)
    if (
        following
        and lexicon.base_forms(following[1], "NN")
        and following[1] not in _NO_SUBJECT | lexicon.stop_words
    ):
        rest = rest.removeprefix("cartoon ")
    return Subject(determiner[1] or "", rest)


@cache
def _complaints() -> dict[str, tuple[str, ...]]:
    return {thing: tuple(complaints.split()) for thing, complaints in word_table("complaints.txt").items()}
