"""Making a retrieved sentence speak of the same person as the sentence before it."""

import re
from typing import NamedTuple

from wisecrack.sarcasm.lexicon import TOKEN, Lexicon, words_of


class _Person(NamedTuple):
    subject: str
    object: str
    possessive: str
    independent: str
    reflexive: str


_I = _Person("i", "me", "my", "mine", "myself")
_HE = _Person("he", "him", "his", "his", "himself")
_SHE = _Person("she", "her", "her", "hers", "herself")
_WE = _Person("we", "us", "our", "ours", "ourselves")
_THEY = _Person("they", "them", "their", "theirs", "themselves")
_PEOPLE = (_I, _HE, _SHE, _WE, _THEY)
# Each verb's form after "I", after "he" or "she", and after "we" or "they".
_IRREGULAR = (
    ("am", "is", "are"),
    ("'m", "'s", "'re"),
    ("was", "was", "were"),
    ("have", "has", "have"),
    ("'ve", "'s", "'ve"),
)


def aligned(sentence: str, first_sentence: str, lexicon: Lexicon) -> str:
    """The first person that is a subject in `sentence` becomes the first sentence's person, or else "I".

    "They" and "it" stay, since they may be things. So does a sentence that has the new person already.
    """
    words = words_of(sentence)
    new = next((person for word in words_of(first_sentence) for person in _PEOPLE if word in person), _I)
    old = next((person for word in words for person in (_I, _HE, _SHE, _WE) if word == person.subject), None)
    if old is None or set(words) & set(new):
        return sentence

    tokens = [(token.lower().replace("\u2019", "'"), tag) for token, tag in lexicon.tagged(sentence)]
    changes: dict[int, str] = {}
    wants_verb = False
    for at, (word, tag) in enumerate(tokens):
        following = tokens[at + 1][1] if at + 1 < len(tokens) else ""
        if word in old:
            form = new[_case(word, old, following)]
            changes[at] = "I" if form == "i" else form
            wants_verb = word == old.subject
        elif wants_verb and not tag.startswith("RB"):
            changes[at] = _agreeing(word, tag, new, lexicon)
            wants_verb = False
    places = iter(range(len(tokens)))
    return str(TOKEN.sub(lambda match: changes.get(next(places), match[0]), sentence))


def _case(word: str, person: _Person, following_tag: str) -> int:
    """Both "her" and "his" have two uses, and are possessive before what is possessed."""
    cases = [case for case, form in enumerate(person) if form == word]
    possessive = _Person._fields.index("possessive")
    if possessive in cases and following_tag.startswith(("NN", "JJ", "CD", "VBG", "VBN")):
        return possessive
    return next((case for case in cases if case != possessive), possessive)


def _agreeing(verb: str, tag: str, person: _Person, lexicon: Lexicon) -> str:
    column = 0 if person == _I else 1 if person in (_HE, _SHE) else 2
    if forms := next((forms for forms in _IRREGULAR if verb in forms), None):
        return forms[column]
    if column != 1:
        bases = [base for base in lexicon.base_forms(verb, "VB") if base != verb]
        return bases[0] if tag == "VBZ" and bases else verb
    if tag not in ("VB", "VBP"):
        return verb
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
