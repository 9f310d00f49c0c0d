"""Puts one picture's candidates in order. Nothing here looks at another picture."""

from collections.abc import Mapping, Sequence

import numpy as np

from wisecrack.evaluation.tokenizers import tokenize
from wisecrack.prompting.rows import Row

FACTORS = ("funny", "grounding", "fluency", "freshness", "rarity", "voice", "brevity")
# In standard deviations of the score: what it costs to have every word in common with a better caption.
COST_OF_LIKENESS = 4.0


def in_order(candidates: Sequence[Row], weights: Mapping[str, float]) -> list[Row]:
    """With their `score`. The best is first, and each next one is both good and unlike those before it."""
    merits = sum(weights[name] * _standardised([row[name] for row in candidates]) for name in FACTORS)
    scores = _standardised(merits)
    words = [set(own) for own in tokenize([row["caption"] for row in candidates], "simple")]
    likeness = np.zeros(len(candidates))
    left = list(range(len(candidates)))
    order: list[Row] = []
    while left:
        best = max(left, key=lambda index: scores[index] - COST_OF_LIKENESS * likeness[index])
        left.remove(best)
        order.append({**candidates[best], "score": float(scores[best])})
        likeness = np.maximum(likeness, [len(own & words[best]) / len(own | words[best]) for own in words])
    return order


def _standardised(values: Sequence[float] | np.ndarray | int) -> np.ndarray:
    centred = np.asarray(values, dtype=float) - np.mean(values)
    return np.asarray(centred / (centred.std() or 1))
