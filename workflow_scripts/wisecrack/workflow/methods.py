"""The shape of a humour method, and of what it fine-tunes."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from wisecrack.datasets.settings import Split
from wisecrack.validation import Name
from wisecrack.workflow.fields import SEVERAL, Beta, Count, Names, Section, Seed, as_list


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


class Method(Section):
    kind: Literal["reference", "direct", "cot", "ircot", "pooled"]
    model: Name | None = None
    adapter: Name | None = None
    prompt: Name | None = None
    pool: Names | None = None
    beta: Beta | Literal["default"] = 0.0
    seed: Seed | None = None
    split: Split = "test"
    optional: bool = False
    title: str | None = None
    paper_label: str | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.model and self.adapter:
            raise ValueError("give a model or an adapter, not both: an adapter names its own model")
        if (self.kind == "direct") != bool(self.prompt):
            raise ValueError("a direct method needs a prompt, and no other kind takes one")
        if (self.kind == "pooled") != bool(self.pool):
            raise ValueError("a pooled method needs a pool, and no other kind takes one")
        if self.kind in ("reference", "pooled") and (self.model or self.adapter or self.beta or self.seed):
            raise ValueError(f"a {self.kind} method takes no model, adapter, beta or seed")
        if self.split != "test":
            raise ValueError("only the searches and pools that are made from a method use another split")
        return self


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


class Search(Section):
    method: Name
    position_width: Annotated[tuple[PositiveFloat, ...], BeforeValidator(as_list)] = ()
    negative_sampling: Annotated[tuple[NonNegativeFloat, ...], BeforeValidator(as_list)] = ()
    beta: Annotated[tuple[Beta, ...], BeforeValidator(as_list)] = ()

    @model_validator(mode="after")
    def _varies_something(self) -> Self:
        if not 1 <= len(self.grid) <= 2:
            raise ValueError("give values for one or two of position_width, negative_sampling and beta")
        return self

    @property
    def grid(self) -> dict[str, list[float]]:
        return {name: sorted(set(values)) for name, values in self if name != "method" and values}


class Sweeps(Section):
    run: Names
    seeds: Annotated[list[Seed], *SEVERAL] | None
    metric: Literal["self_cider", "mbleu", "div1", "grounding"]
    use_winners: bool
    searches: dict[Name, Search]
