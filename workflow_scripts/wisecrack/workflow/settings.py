"""The shape of the config. Its defaults, and what each key means, are in config.yaml."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from wisecrack.datasets.settings import SourceName, Sources
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Precision
from wisecrack.prompting.prompts import Style
from wisecrack.ranking.crowd.settings import RankerSettings
from wisecrack.validation import Name
from wisecrack.voting.settings import Voting
from wisecrack.workflow.fields import (
    SEVERAL,
    Beta,
    Count,
    Existing,
    File,
    Folder,
    Names,
    Section,
    Seed,
    Share,
    UserPath,
    as_list,
    require,
)
from wisecrack.workflow.methods import Adapter, Method, Pooled, Sweeps, Training
from wisecrack.workflow.sarcasm_settings import Sarcasm

ROLES = ("teacher", "resolver", "student")


class Splits(Section):
    train: Share
    dev: Share

    @model_validator(mode="after")
    def _fit(self) -> Self:
        if self.train + self.dev > 1:
            raise ValueError("train and dev add up to more than 1")
        return self


class ModelSettings(Section):
    source: str
    revision: str | None = None
    prompting: Style | None = None
    precision: Precision = "auto"
    server: Server | None = None
    tokenizer: str | None = None

    @model_validator(mode="after")
    def _tokenizer_is_for_a_server(self) -> Self:
        if self.tokenizer and not self.server:
            raise ValueError("only a model on a server takes a tokenizer; any other brings its own")
        return self

    @property
    def style(self) -> Style:
        return self.prompting or ("joint" if self.server else "stepwise")


class Datasets(Sources):
    use: Annotated[list[SourceName], BeforeValidator(as_list)]


class Penalty(Section):
    source: Literal["resolutions", "built_in"]
    min_pictures: PositiveInt
    literal: bool
    most_tokens: PositiveInt | None


class Metrics(Section):
    tokenizer: Literal["simple", "ptb", "icu"]
    grounding: Name
    baseline: Name | None


class Screen(Section):
    by: Literal["classifier", "teacher", "none"]
    classifier: Name


class Judge(Section):
    model: Name
    crowd_pairs: Annotated[int, Field(ge=0, le=100_000)]


class Settings(Section):
    preset: Name | None
    images: Annotated[list[Existing], *SEVERAL] | None
    captions: File | None
    human_captions: bool
    corrections: File | None
    datasets: Datasets
    splits: Splits
    resolution_pictures: PositiveInt | None
    shard_size: PositiveInt
    seed: Seed
    language: Name
    prompts: Folder | None
    cache: UserPath
    models: dict[Name, ModelSettings]
    teacher: Name
    resolver: Name
    student: Name
    spending_cap: NonNegativeFloat
    candidates: Count
    beta: Beta
    penalty: Penalty
    coco_captions: Annotated[File | Literal["download"] | None, Field(union_mode="left_to_right")]
    training: Training
    adapters: dict[Name, Adapter]
    methods: dict[Name, Method]
    table1: Names
    table2: Names | None
    captioner: Name
    offensiveness: Name
    screen: Screen
    metrics: Metrics
    sweeps: Sweeps
    pooled: Pooled
    ranker: RankerSettings
    judge: Judge
    voting: Voting
    sarcasm: Sarcasm

    @model_validator(mode="after")
    def _models_exist(self) -> Self:
        for role in ROLES:
            require(role, getattr(self, role), self.models)
        for key, name in self._asked_models():
            require(key, name, [*self.models, *ROLES])
        for name in self.sarcasm.writers:
            require("sarcasm.writers", name, [*self.models, *ROLES, *self.sarcasm.cbart])
        if taken := self.sarcasm.cbart.keys() & {*self.models, *ROLES}:
            raise ValueError(f"sarcasm.cbart.{min(taken)} has the name of a model; give it another")
        for key, name in self._own_models():
            require(key, name, self.models)
            if self.models[name].server:
                raise ValueError(f"{key} must be a model that runs here, not one on a server")
        return self

    @model_validator(mode="after")
    def _methods_exist(self) -> Self:
        def of_kind(*kinds: str) -> list[str]:
            return [name for name, method in self.methods.items() if method.kind in kinds]

        for name, method in self.methods.items():
            require(f"methods.{name}.adapter", method.adapter, self.adapters)
            for member in method.pool or []:
                require(f"methods.{name}.pool", member, of_kind("direct", "ircot"))
        for name, sarcastic in self.sarcasm.methods.items():
            require(f"sarcasm.methods.{name}.adapter", sarcastic.adapter, self.adapters)
        lists: dict[str, Sequence[str | None]] = {
            "table1": self.table1,
            "table2": self.table2 or [],
            "captioner": [self.captioner],
            "metrics.baseline": [self.metrics.baseline],
            "voting.best_of": self.voting.best_of,
            "voting.against_reference": [self.voting.against_reference],
        }
        for key, names in lists.items():
            for listed in names:
                require(key, listed, self.methods)
        require("offensiveness", self.offensiveness, of_kind("ircot"))
        for name in self.sweeps.run:
            require("sweeps.run", name, self.sweeps.searches)
            search = self.sweeps.searches[name]
            require(f"sweeps.searches.{name}.method", search.method, of_kind("direct", "ircot"))
        return self

    @model_validator(mode="after")
    def _servers_can_do_their_part(self) -> Self:
        for name in self.with_pools(self.compared):
            writer, adapter = self.writer(name), self.methods[name].adapter
            if self.models[writer].server and adapter:
                raise ValueError(f"adapters.{adapter} cannot be trained, because {writer} is on a server")
            if self.models[writer].server and self.beta_of(name) and not self.models[writer].tokenizer:
                raise ValueError(f"methods.{name} has a logit bias, so models.{writer} needs a tokenizer")
        return self

    @model_validator(mode="after")
    def _cache_outlives_results(self) -> Self:
        if self.cache.resolve().is_relative_to(Path("results").resolve()):
            raise ValueError("cache must lie outside results/, which is meant to be safe to delete")
        return self

    def _asked_models(self) -> Iterator[tuple[str, str | None]]:
        yield from ((f"adapters.{name}.model", adapter.model) for name, adapter in self.adapters.items())
        yield from ((f"methods.{name}.model", method.model) for name, method in self.methods.items())
        yield "judge.model", self.judge.model
        yield "sarcasm.consequence", self.sarcasm.consequence
        yield "sarcasm.rewriter", self.sarcasm.rewriter

    def _own_models(self) -> Iterator[tuple[str, str]]:
        yield "metrics.grounding", self.metrics.grounding
        yield "screen.classifier", self.screen.classifier
        yield "pooled.fluency", self.pooled.fluency
        yield "ranker.encoder", self.ranker.encoder
        yield from self.sarcasm.own_models()

    @property
    def compared(self) -> list[str]:
        """The methods that Table 2 is asked for."""
        return self.table2 or [name for name, method in self.methods.items() if not method.optional]

    def with_pools(self, methods: list[str]) -> list[str]:
        """The methods, each after those that it pools."""
        return list(
            dict.fromkeys(part for name in methods for part in [*(self.methods[name].pool or []), name])
        )

    def model_name(self, role_or_name: str) -> str:
        return str(getattr(self, role_or_name)) if role_or_name in ROLES else role_or_name

    def writer(self, method: str) -> str:
        """The model that writes a method's resolutions, or its direct captions."""
        settings = self.methods[method]
        adapted = self.adapters[settings.adapter].model if settings.adapter else None
        return self.model_name(adapted or settings.model or "teacher")

    def beta_of(self, method: str) -> float:
        beta = self.methods[method].beta
        return self.beta if beta == "default" else beta

    def seed_of(self, owner: Method | Adapter) -> int:
        return self.seed if owner.seed is None else owner.seed

    def adapter_of(self, method: str) -> Adapter | None:
        return self.adapters.get(self.methods[method].adapter or "")

    def is_penalised(self, method: str) -> bool:
        adapter = self.adapter_of(method)
        return bool(self.beta_of(method) or (adapter and adapter.negative_sampling))

    def needs_references(self, method: str) -> bool:
        adapters = map(self.adapter_of, self.with_pools([method]))
        return self.methods[method].kind == "reference" or any(
            adapter and adapter.data == "captions" for adapter in adapters
        )
