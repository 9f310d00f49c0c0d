"""The config's humour `methods`, their `penalty` and the `sweeps` over them."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from wisecrack.datasets.settings import Split
from wisecrack.evaluation.metrics import METRICS
from wisecrack.fields import SEVERAL, Beta, Count, Existing, Names, Section, Seed, as_list, require
from wisecrack.prompting.chain import Chain
from wisecrack.validation import Name


class Method(Section):
    kind: Literal["reference", "direct", "cot", "ircot", "chain", "pooled", "file"]
    steps: Chain | None = None
    captions: Existing | None = None
    chosen_by: Name | None = None
    model: Name | None = None
    adapter: Name | None = None
    prompt: Name | None = None
    pool: Names | None = None
    candidates: Count | None = None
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
        if (self.kind == "chain") != bool(self.steps):
            raise ValueError("a chain needs steps, and no other kind takes them")
        if self.steps and (self.model or self.adapter or self.beta):
            raise ValueError("a chain takes its model, adapter and beta in each of its steps")
        if (self.kind == "pooled") != bool(self.pool):
            raise ValueError("a pooled method needs a pool, and no other kind takes one")
        if (self.kind == "file") != bool(self.captions):
            raise ValueError("a file method needs captions, and no other kind takes them")
        if self.candidates and self.kind != "ircot":
            raise ValueError("only an ircot method takes candidates; a step of a chain has a count")
        if self.chosen_by and not self.captions:
            raise ValueError("only a file method takes chosen_by")
        is_asked = self.model or self.adapter or self.beta or self.seed
        if self.kind in ("reference", "pooled", "file") and is_asked:
            raise ValueError(f"a {self.kind} method takes no model, adapter, beta or seed")
        if self.split != "test":
            raise ValueError("only the searches that are made from a method use another split")
        return self

    @property
    def own_model(self) -> str | None:
        """What writes its resolutions, or its direct captions, unless an adapter does."""
        return None if self.adapter else self.model or ("writer" if self.kind == "ircot" else "eye")


class Penalty(Section):
    source: Literal["resolutions", "built_in"]
    min_pictures: PositiveInt
    literal: bool
    most_tokens: PositiveInt | None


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
    metric: str
    use_winners: bool
    searches: dict[Name, Search]

    @model_validator(mode="after")
    def _metric_exists(self) -> Self:
        require("metric", self.metric, METRICS)
        return self
