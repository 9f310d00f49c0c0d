"""The settings of one fine-tuning run. Imports no torch, so that planning a run stays quick."""

from dataclasses import dataclass
from typing import Literal

from wisecrack.models.interface import Precision


@dataclass(frozen=True)
class Recipe:
    """AdamW, with a linear warm-up and then a cosine decay to zero."""

    epochs: float
    learning_rate: float
    batch_size: int  # examples per optimiser step, each with all its answers
    warmup_share: float
    lora_rank: int
    lora_alpha: float
    seed: int
    precision: Precision = "auto"
    position_width: float | None = None  # alpha of the position-conditioned loss
    negative_sampling: float = 0  # alpha of Equation 1
    spare_gold: bool = False  # leave the gold token out of Equation 1's sum
    tune: Literal["lora", "full"] = "lora"
    lora_layers: int | None = (
        None  # adapt only this many of the last layers, which spares the rest a gradient
    )
