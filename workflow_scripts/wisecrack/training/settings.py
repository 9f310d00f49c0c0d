"""The config's `training` and `adapters`."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from wisecrack.fields import Section, Seed
from wisecrack.validation import Name


class Training(Section):
    tune: Literal["lora", "full"]
    epochs: PositiveFloat
    learning_rate: PositiveFloat
    batch_size: PositiveInt
    answers_per_example: PositiveInt
    warmup_share: Annotated[float, Field(ge=0, lt=1)]
    lora_rank: PositiveInt
    lora_alpha: PositiveFloat


class Adapter(Section):
    data: Literal["captions", "resolutions", "sarcasm"]
    model: Name = "student"
    position_width: PositiveFloat | None = None
    negative_sampling: NonNegativeFloat = 0
    spare_gold: bool = False
    seed: Seed | None = None
    training: Training  # filled in from the top-level section when the config is read
