"""Second sentences that must not reach the ranking, where Equation 2 would put many of them first."""

import re
from collections import Counter
from collections.abc import Sequence

from wisecrack.prompting.flaws import is_loop, is_refusal
from wisecrack.sarcasm.lexicon import Lexicon, words_of

FEWEST_WORDS = 5
_DEBRIS = re.compile(r"[<>\[\]{}@#|_*()/]|\.\s*\w+.*\.|\.\.")
_GRIM = re.compile(
    r"\b(?:die[ds]?|dying|dead|death|fatal|kill(?:s|ed|ing)?|murder\w*|suicide|cancer|heart attack)\b",
    re.IGNORECASE,
)
_FINITE_VERBS = {"VBD", "VBP", "VBZ", "MD"}
_DANGLING = {"a", "an", "the", "and", "or", "but", "of", "to", "my", "your", "their"}


def flaw_of(sentence: str, keywords: Sequence[str], lexicon: Lexicon) -> str | None:
    words = words_of(sentence)
    content = [min(lexicon.lemmas(word), key=lambda lemma: (len(lemma), lemma)) for word in words]
    uses = Counter(word for word in content if word not in lexicon.stop_words and len(word) > 2)
    if is_refusal(sentence):
        return "refusal"
    if is_grim(sentence):
        return "grim"
    if is_loop(sentence) or max(uses.values(), default=0) > 1:
        return "repetition"
    # A phrase may come apart, as "clogged toilet" does in "the toilet is clogged".
    needed = [word for keyword in keywords for word in words_of(keyword) if word not in lexicon.stop_words]
    if not all(lexicon.holds(sentence, word) for word in needed):
        return "lost keyword"
    if _is_fragment(sentence, words, lexicon):
        return "fragment"
    return None


def is_grim(text: str) -> bool:
    """Someone's dog is in the picture, and a mishap is as far as the joke should go."""
    return bool(_GRIM.search(text))


def _is_fragment(sentence: str, words: list[str], lexicon: Lexicon) -> bool:
    if len(words) < FEWEST_WORDS or words[-1] in _DANGLING or _DEBRIS.search(sentence):
        return True
    if not sentence.rstrip("\"'\u201d").endswith((".", "!", "?")) or sentence.count('"') % 2:
        return True
    return not any(tag in _FINITE_VERBS for _, tag in lexicon.tagged(sentence))
