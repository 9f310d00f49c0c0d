"""What is known of English words: parts of speech, base forms, valence and antonyms."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import regex

from wisecrack.data.words import WORD
from wisecrack.errors import WisecrackError
from wisecrack.paths import RESOURCES
from wisecrack.sarcasm.lexicon_files import filling_command, revision_of, table_path

# As in the Penn Treebank, on which the tagger was trained, "isn't" is two tokens and "run-down" is one.
TOKEN = regex.compile(
    r"\w+(?=n['\u2019]t\b)|n['\u2019]t\b|(?<=\w)['\u2019](?:s|re|ve|ll|d|m)\b|\w+(?:-\w+)*|\S",
    regex.IGNORECASE,
)
_WORD = regex.compile(WORD)
_PART_OF_SPEECH = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}  # by the start of a Penn tag


def words_of(text: str) -> list[str]:
    """In lower case, without punctuation, and split at hyphens and apostrophes."""
    return list(_WORD.findall(text.lower()))


class Lexicon:
    """Each table is read when it is first needed."""

    def __init__(self, folder: Path) -> None:
        if not revision_of(folder):
            raise WisecrackError(f"the lexicons are missing or damaged; run `{filling_command(folder)}`")
        self._folder = folder
        self._tables: dict[str, Any] = {}
        self._lemmas: dict[str, frozenset[str]] = {}

    def tagged(self, text: str) -> list[tuple[str, str]]:
        """Each match of `TOKEN`, with its Penn tag."""
        tokens = TOKEN.findall(text)
        return list(zip(tokens, self.tags(tokens), strict=True))

    def tags(self, tokens: Sequence[str]) -> list[str]:
        return [tag for _, tag in self._tagger.tag([token.replace("\u2019", "'") for token in tokens])]

    def content_words(self, text: str) -> list[str]:
        """The nouns, verbs, adjectives and adverbs that are not stop words, in lower case and in order."""
        return [
            word
            for word, tag in self.tagged(text.lower())
            if tag[:2] in _PART_OF_SPEECH and word.replace("-", "").isalpha() and word not in self.stop_words
        ]

    def base_forms(self, word: str, tag: str) -> list[str]:
        """WordNet's entries for the word as this part of speech. The word itself is first, if it is one."""
        word, pos = word.lower(), _PART_OF_SPEECH.get(tag[:2])
        if not pos:
            return []
        rules, entries = self._table("inflections")[pos], self._table("valences")[pos]
        bases = rules["irregular"].get(word) or [
            word.removesuffix(ending) + plain for ending, plain in rules["endings"] if word.endswith(ending)
        ]
        return [form for form in dict.fromkeys([word, *bases]) if form in entries]

    def lemmas(self, word: str) -> set[str]:
        """Every base form, as any part of speech, and the word itself."""
        word = word.lower()
        if word not in self._lemmas:
            bases = [base for tag in _PART_OF_SPEECH for base in self.base_forms(word, tag)]
            if word == "people":  # WordNet has it as a noun of its own.
                bases.append("person")
            elif not bases and word not in self.stop_words:  # newer than WordNet, such as "selfies"
                bases.append(word.removesuffix("s"))
            self._lemmas[word] = frozenset([word, *bases])
        return set(self._lemmas[word])

    def holds(self, text: str, keyword: str) -> bool:
        """Whether the keyword's words are in the text, whole and side by side, in any inflection."""
        return bool(self.places(words_of(text), words_of(keyword)))

    def places(self, words: Sequence[str], phrase: Sequence[str]) -> list[int]:
        """Where the phrase starts among the words, in any inflection."""
        wanted = [self.lemmas(word) for word in phrase]
        return [
            start
            for start in range(len(words) - len(phrase) + 1)
            if wanted and all(lemmas & self.lemmas(words[at]) for at, lemmas in enumerate(wanted, start))
        ]

    def valence(self, word: str, tag: str) -> float:
        """SentiWordNet's positive minus negative score, from -1 to 1. It is 0 for an unknown word."""
        forms = self.base_forms(word, tag)
        return float(self._table("valences")[_PART_OF_SPEECH[tag[:2]]][forms[0]]) if forms else 0.0

    def rating(self, word: str) -> float:
        """How VADER's raters felt about the word, from -4 to 4. Only words that carry feeling are not 0."""
        return float(self._table("ratings").get(word.lower(), 0))

    def antonyms(self, word: str, tag: str) -> list[str]:
        """WordNet's opposites of a negative adjective or adverb, those of its commonest sense first."""
        return list(self._table("antonyms").get(_PART_OF_SPEECH.get(tag[:2]), {}).get(word.lower(), []))

    def examples(self) -> list[str]:
        """WordNet's example sentences."""
        return list(self._table("examples"))

    @cached_property
    def stop_words(self) -> frozenset[str]:
        return frozenset((RESOURCES / "stop_words" / "en.txt").read_text(encoding="utf-8").split())

    @cached_property
    def _tagger(self) -> Any:
        from nltk.tag.perceptron import PerceptronTagger

        return PerceptronTagger.decode_json_obj(self._table("tagger"))

    def _table(self, name: str) -> Any:
        if name not in self._tables:
            self._tables[name] = json.loads(table_path(self._folder, name).read_bytes())
        return self._tables[name]
