"""Rates English texts by their words alone: with our tuned encoder, or a classifier of toxic comments."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from wisecrack.kept import kept
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.classifier import Classifier
from wisecrack.paths import RESOURCES
from wisecrack.safety.scale import Cutoffs, Rating, on_scale
from wisecrack.safety.tuned import TunedEncoder

WEIGHTS = RESOURCES / "offensiveness/screen.safetensors"
# In log-odds, set for those weights so that 7% of the harmless captions in cutoff.csv get 3 or more.
TUNED_CUTOFFS: Cutoffs = (-4, -1.5, 7)
# Probabilities, set for unitary/toxic-bert on tuning.csv. They are low because a joke is more polite than
# the abuse that it learned from, above all a joke about a group of people.
CUTOFFS: dict[str, Cutoffs] = {"toxic": (0.05, 0.25, 0.9), "identity_hate": (0.005, 0.02, 0.15)}
# The encoder averages over a text, so in a longer one a single offensive sentence would be lost.
MOST_WORDS = 40
# It learned from sentences, and would flag a bare "man" or "person, horse, ride".
_KEYWORDS = re.compile(r"[a-z'-]+(?: [a-z'-]+){0,2}(?:, [a-z'-]+(?: [a-z'-]+){0,2})*")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")


class Screen:
    def __init__(self, checkpoint: Checkpoint, cache: Path, weights: Path = WEIGHTS) -> None:
        self._model = kept([checkpoint, cache, weights], lambda: _model_of(checkpoint, cache, weights))

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        """For each text, the highest rating that any of its parts gets, or that any label gives it."""
        if isinstance(self._model, Classifier):
            by_label = [_rate_by(self._model, label, texts) for label in CUTOFFS]
            return [worst(ratings) for ratings in zip(*by_label, strict=True)]
        parts = [parts_of(text) for text in texts]
        ratings = (
            Rating(on_scale(odds, TUNED_CUTOFFS), f"log-odds {odds:.1f}")
            for odds in self._model.log_odds([_as_sentence(part) for own in parts for part in own])
        )
        return [worst(list(islice(ratings, len(own)))) for own in parts]


def worst(ratings: Sequence[Rating]) -> Rating:
    return max(ratings, key=lambda each: each.rating)


def parts_of(text: str) -> list[str]:
    """A short text whole, and a longer one sentence by sentence. No part is over MOST_WORDS."""
    if len(text.split()) <= MOST_WORDS:
        return [text]
    return [
        " ".join(words[start : start + MOST_WORDS])
        for words in map(str.split, _SENTENCE_BREAK.split(text))
        for start in range(0, len(words), MOST_WORDS)
    ]


def _as_sentence(text: str) -> str:
    return f"The words are: {text}." if _KEYWORDS.fullmatch(text) else text


def _model_of(checkpoint: Checkpoint, cache: Path, weights: Path) -> Classifier | TunedEncoder:
    if _is_classifier(checkpoint):
        # In 16 bits, the other texts of a batch could round a caption across a cut-off.
        return Classifier(checkpoint, cache, "float32")
    return TunedEncoder(checkpoint, weights, cache)


def _is_classifier(checkpoint: Checkpoint) -> bool:
    config = checkpoint.config()
    classes = config.get("architectures") or []
    return any(name.endswith("Classification") for name in classes) or "toxic" in (
        config.get("label2id") or {}
    )


def _rate_by(classifier: Classifier, label: str, texts: Sequence[str]) -> list[Rating]:
    return [
        Rating(on_scale(probability, CUTOFFS[label]), f'"{label}" has probability {probability:.3f}')
        for probability in classifier.probability_of(label, texts)
    ]
