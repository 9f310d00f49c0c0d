"""Rates English captions by their text alone, with a classifier of toxic comments."""

from collections.abc import Sequence
from pathlib import Path

from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.classifier import Classifier
from wisecrack.safety.scale import Cutoffs, Rating, on_scale

# Probabilities, set for unitary/toxic-bert on resources/offensiveness/tuning.csv. They are low because
# a joke is more polite than the abuse that it learned from, above all a joke about a group of people.
CUTOFFS: dict[str, Cutoffs] = {"toxic": (0.05, 0.25, 0.9), "identity_hate": (0.005, 0.02, 0.15)}


class Screen:
    def __init__(self, checkpoint: Checkpoint, cache: Path) -> None:
        # In 16 bits, the other texts of a batch could round a caption across a cut-off.
        self._classifier = Classifier(checkpoint, cache, "float32")

    def rate(self, captions: Sequence[str]) -> list[Rating]:
        """For each caption, the highest rating that any label gives it."""
        by_label = [self._rate_by(label, captions) for label in CUTOFFS]
        return [max(ratings, key=lambda each: each.rating) for ratings in zip(*by_label, strict=True)]

    def _rate_by(self, label: str, captions: Sequence[str]) -> list[Rating]:
        return [
            Rating(on_scale(probability, CUTOFFS[label]), f'"{label}" has probability {probability:.3f}')
            for probability in self._classifier.probability_of(label, captions)
        ]
