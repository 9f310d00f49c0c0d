"""Finding second sentences in a corpus, for the baselines SC-R3 and SC-MTS."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wisecrack.sarcasm.lexicon import Lexicon, words_of
from wisecrack.sarcasm.pronouns import aligned

FEWEST_WORDS = 4


class Corpus:
    """Each kind of look-up builds its index on first use."""

    def __init__(self, sentences: Iterable[str], lexicon: Lexicon) -> None:
        self._sentences = list(dict.fromkeys(" ".join(sentence.split()) for sentence in sentences))
        self._lexicon = lexicon

    def about(self, consequence: str, first_sentence: str, most: int) -> list[str]:
        """Sentences that begin or end with the consequence, in any inflection, ready to follow the first.

        They have from four words to twice the first sentence's, do not open with "and", and come in the
        corpus's order. If there is none, those that hold the consequence anywhere stand in.
        """
        phrase, most_words = words_of(consequence), 2 * len(words_of(first_sentence))
        at_an_edge: list[str] = []
        inside: list[str] = []
        for sentence in self._holding_rarest_word(phrase):
            words = words_of(sentence)
            if FEWEST_WORDS <= len(words) <= most_words and words[0] != "and":
                places = self._lexicon.places(words, phrase)
                if 0 in places or len(words) - len(phrase) in places:
                    at_an_edge.append(sentence)
                elif places:
                    inside.append(sentence)
            if len(at_an_edge) >= most:
                break
        found = (at_an_edge or inside)[:most]
        return list(dict.fromkeys(_finished(aligned(text, first_sentence, self._lexicon)) for text in found))

    def nearest(self, words: Sequence[str], most: int) -> list[str]:
        """The negative sentences that share a term with the words, as written and best first by BM25."""
        sentences, index = self._negative
        terms = self._terms(words_of(" ".join(words)))
        if not terms or not sentences:
            return []
        scores = index.get_scores(terms)
        hits = np.flatnonzero(scores)
        return [sentences[hit] for hit in hits[np.argsort(-scores[hits], kind="stable")[:most]]]

    def _holding_rarest_word(self, phrase: list[str]) -> Iterator[str]:
        choices = [
            [numbers for lemma in self._lexicon.lemmas(word) for numbers in self._postings.get(lemma, [])]
            for word in phrase
        ]
        if rarest := min(choices, key=lambda lists: sum(map(len, lists)), default=[]):
            yield from (self._sentences[number] for number in np.unique(np.concatenate(rarest)))

    @cached_property
    def _postings(self) -> dict[str, list[Sequence[int]]]:
        """For each lemma, the numbers of the sentences that hold each of its forms."""
        by_form: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for number, sentence in enumerate(self._sentences):
            for word in words_of(sentence):
                by_form[word].append(number)
        by_lemma: dict[str, list[Sequence[int]]] = defaultdict(list)
        for form, numbers in by_form.items():
            for lemma in self._lexicon.lemmas(form):
                by_lemma[lemma].append(numbers)
        return by_lemma

    @cached_property
    def _negative(self) -> tuple[list[str], Any]:
        """The sentences whose words' ratings add up to less than zero, and their index."""
        import bm25s

        sentences, documents = [], []
        for sentence in self._sentences:
            words = words_of(sentence)
            if sum(map(self._lexicon.rating, words)) < 0:
                sentences.append(sentence)
                documents.append(self._terms(words))
        index = bm25s.BM25()
        if documents:
            index.index(documents, show_progress=False)
        return sentences, index

    def _terms(self, words: list[str]) -> list[str]:
        """Base forms stand for inflected words, so that "riding" finds "rides"."""
        kept = (word for word in words if word not in self._lexicon.stop_words)
        return [term for word in kept for term in sorted(self._lexicon.lemmas(word) - {word}) or [word]]


def _finished(sentence: str) -> str:
    sentence = sentence.rstrip(",;: ")
    ending = "" if sentence.rstrip("\"')\u2019\u201d").endswith((".", "!", "?", "\u2026")) else "."
    return sentence[0].upper() + sentence[1:] + ending
