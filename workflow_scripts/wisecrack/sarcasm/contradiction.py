"""Sarcasticness in EGRM's ranking: how firmly the second sentence contradicts the first."""

from collections.abc import Sequence

from wisecrack.models.classifier import Classifier


def contradiction(classifier: Classifier, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The probability for each (premise, hypothesis), from a model trained on MNLI."""
    # By name, because BART and RoBERTa checkpoints number the three labels as they please.
    return classifier.probability_of("contradiction", pairs)
