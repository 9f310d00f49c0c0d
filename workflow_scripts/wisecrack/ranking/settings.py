"""The config's `pooled`."""

from typing import Literal

from pydantic import NonNegativeFloat

from wisecrack.fields import Count, Section
from wisecrack.validation import Name


class PoolWeights(Section):
    funny: NonNegativeFloat
    grounding: NonNegativeFloat
    fluency: NonNegativeFloat
    freshness: NonNegativeFloat
    rarity: NonNegativeFloat
    voice: NonNegativeFloat
    brevity: NonNegativeFloat


class Pooled(Section):
    samples: Count
    stock_phrases: Literal["training", "built_in"]
    fluency: Name
    weights: PoolWeights
