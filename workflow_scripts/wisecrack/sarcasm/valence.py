"""Reversal of valence: a caption's negative adjectives and adverbs become their opposites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from wisecrack.paths import RESOURCES
from wisecrack.sarcasm.lexicon import TOKEN, Lexicon

_NEGATIONS = {"not", "n't", "n\u2019t", "never", "no", "nothing", "neither", "nor", "hardly", "without"}
_FILLERS = {"a", "an", "so", "too", "very", "that", "really", "quite", "all"}  # as in "not a very bad"
_LINKING_VERBS = {"am", "is", "are", "was", "were", "be", "look", "looks", "seem", "seems", "feel", "feels"}
# An opposite seldom takes the same complement: "tired of" is English, and "energetic of" is not.
_COMPLEMENTS = {"of", "by", "into", "from", "up", "off", "out", "apart", "down", "open"}
_VOWEL_SOUND = re.compile(
    r"(?!eu|ewe|one|once|u[b-df-mp-tv-z][aeiou]|uni(?![dmn])|unan)[aeiou]|heir|hono|hones|hour"
)


@dataclass(frozen=True)
class Reversal:
    text: str
    edits: list[tuple[str, str]]  # each word and its replacement, in order; mended articles are not listed


@dataclass(frozen=True)
class _Token:
    text: str = ""
    tag: str = ""
    start: int = 0
    end: int = 0

    @property
    def word(self) -> str:
        return self.text.lower()


def reverse(text: str, lexicon: Lexicon) -> Reversal:
    """A caption with no negative word comes back as it is."""
    # The tagger takes whatever has a capital for a name, so it sees lower case.
    matches = list(TOKEN.finditer(text))
    tags = lexicon.tags([match[0].lower() for match in matches])
    tokens = [_Token(match[0], tag, *match.span()) for match, tag in zip(matches, tags, strict=True)]
    pieces, edits, done = [], [], 0
    for before, old, new in _replacements(tokens, lexicon):
        if before.word in ("a", "an"):
            article = article_for(new)
            shouted = before.text.isupper() and old.text.isupper()
            pieces += [
                text[done : before.start],
                article.upper() if shouted else _cased_like(before.text, article),
            ]
            done = before.end
        edits.append((old.text, _cased_like(old.text, new)))
        pieces += [text[done : old.start], edits[-1][1]]
        done = old.end
    return Reversal("".join([*pieces, text[done:]]), edits)


def article_for(word: str) -> str:
    return "an" if _VOWEL_SOUND.match(word) else "a"


def opposite_of(word: str, lexicon: Lexicon) -> str | None:
    """What a sarcastic speaker would say for this adjective or adverb, if it is a negative one."""
    if word in _untouched():
        return None
    if word in _opposites():
        return _opposites()[word]
    # SentiWordNet alone calls "other" and "autistic" negative, so VADER's raters must agree.
    if lexicon.rating(word) >= 0:
        return None
    antonyms = (
        antonym
        for tag in ("JJ", "RB")
        if lexicon.valence(word, tag) < 0
        for antonym in lexicon.antonyms(word, tag)
        if lexicon.rating(antonym) > 0 and antonym not in _untouched()
    )
    return next(antonyms, None)


def _replacements(tokens: list[_Token], lexicon: Lexicon) -> Iterator[tuple[_Token, _Token, str]]:
    """Each token to replace, after the one that comes before it, and then its replacement."""
    reach = 4
    # Where all words have capitals, a capital is no sign of a name.
    has_names = any(token.text.islower() for token in tokens if token.word not in lexicon.stop_words)
    padded = [*[_Token()] * reach, *tokens, _Token(), _Token()]
    for at, token in enumerate(tokens, reach):
        before, after = padded[at - reach : at], padded[at + 1]
        joined = f"{token.word}-{after.word}"
        if joined in _opposites() and after.start == token.end + 1:  # such as "broken down"
            token = _Token(f"{token.text} {after.text}", "VBN", token.start, after.end)
            new, after = opposite_of(joined, lexicon), padded[at + 2]
        else:
            new = None if joined in _untouched() else opposite_of(token.word, lexicon)
        is_name = has_names and token.text.istitle() and before[-1].tag not in ("", ".")
        if new and not is_name and not _is_negated(before) and _describes(before, token, after, lexicon):
            yield before[-1], token, new


def _is_negated(before: list[_Token]) -> bool:
    """Reversing "not bad" would turn praise into blame."""
    return _last_word(before) in _NEGATIONS


def _last_word(tokens: list[_Token]) -> str:
    return next((token.word for token in reversed(tokens) if token.word not in _FILLERS), "")


def _describes(before: list[_Token], token: _Token, after: _Token, lexicon: Lexicon) -> bool:
    """Whether the word is an adjective or adverb here. The tagger often errs on captions, so place counts."""
    if after.word in _COMPLEMENTS:
        return False
    if token.tag == "RB" and after.word in _untouched():  # "badly injured"
        return False
    if not lexicon.base_forms(token.word, "VB") and not lexicon.base_forms(token.word, "NN"):
        return True
    previous = before[-1]
    if after.tag.startswith(("NN", "JJ")) or after.tag in ("VBG", "VBN"):
        follows_its_subject = previous.tag.startswith("NN") or previous.tag in ("PRP", "MD")
        return not (token.tag.startswith("VB") and follows_its_subject)
    if after.tag in ("DT", "PRP", "PRP$"):  # "has broken the window"
        return False
    in_a_list = after.tag in (",", "CC") and previous.tag in ("", "DT", "JJ", ",")
    return token.tag.startswith(("JJ", "RB")) or in_a_list or _last_word(before) in _LINKING_VERBS


def _cased_like(old: str, new: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new.capitalize() if old[0].isupper() else new


def word_list(name: str) -> list[str]:
    lines = (RESOURCES / "sarcasm" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def word_table(name: str) -> dict[str, str]:
    """For each word after a line's colon, what stands before it."""
    rows = (line.split(":") for line in word_list(name))
    return {word: head for head, words in rows for word in words.split()}


@cache
def _untouched() -> frozenset[str]:
    return frozenset(" ".join(word_list("protected.txt") + word_list("literal.txt")).split())


@cache
def _opposites() -> dict[str, str]:
    return word_table("opposites.txt")
