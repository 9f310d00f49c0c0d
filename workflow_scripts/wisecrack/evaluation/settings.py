"""The config's `metrics` and `judge`."""

from typing import Annotated, Literal

from pydantic import Field

from wisecrack.fields import Section
from wisecrack.validation import Name

RANKER = "ranker"  # as a judge


class MetricSettings(Section):
    tokenizer: Literal["simple", "ptb", "icu"]
    grounding: Name
    baseline: Name | None


class JudgeSettings(Section):
    model: Name | None
    group_size: Annotated[int, Field(ge=1, le=10)]
    crowd_pairs: Annotated[int, Field(ge=0, le=100_000)]
