"""The shape of the config. Its defaults, and what each key means, are in config.yaml."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from wisecrack.datasets.settings import SourceName, Sources
from wisecrack.evaluation.settings import RANKER, JudgeSettings, MetricSettings
from wisecrack.fields import (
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
from wisecrack.humor.chains import steps_of
from wisecrack.humor.settings import Method, Penalty, Sweeps
from wisecrack.models.names import ROLES
from wisecrack.models.settings import ModelSettings
from wisecrack.prompting.chain import Step
from wisecrack.ranking.crowd.settings import RankerSettings
from wisecrack.ranking.settings import Pooled
from wisecrack.safety.settings import ScreenSettings
from wisecrack.sarcasm.settings import Sarcasm
from wisecrack.training.settings import Adapter, Training
from wisecrack.validation import Name
from wisecrack.voting.settings import Voting


class Splits(Section):
    train: Share
    dev: Share

    @model_validator(mode="after")
    def _fit(self) -> Self:
        if self.train + self.dev > 1:
            raise ValueError("train and dev add up to more than 1")
        return self


class Datasets(Sources):
    use: Annotated[list[Literal[SourceName, "contest"]], BeforeValidator(as_list)]


class Settings(Section):
    preset: Name | None
    images: Annotated[list[Existing], *SEVERAL] | None
    captions: Existing | None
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
    eye: Name | None
    writer: Name | None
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
    screen: ScreenSettings
    metrics: MetricSettings
    sweeps: Sweeps
    pooled: Pooled
    ranker: RankerSettings
    judge: JudgeSettings
    voting: Voting
    sarcasm: Sarcasm

    @model_validator(mode="after")
    def _models_exist(self) -> Self:
        for role in ROLES:
            try:
                require(role, getattr(self, role), self.models)
            except ValueError as error:
                raise ValueError(
                    f"{error} (name any other as OWNER/NAME, a folder or PROVIDER:NAME)"
                ) from None
        for key, name in self._asked_models():
            require(key, name, [*self.models, *ROLES])
        judges = {f"methods.{name}.chosen_by": method.chosen_by for name, method in self.methods.items()}
        for key, judge in (judges | {"judge.model": self.judge.model}).items():
            require(key, judge, [*self.models, *ROLES, RANKER])
        for name in self.sarcasm.writers:
            require("sarcasm.writers", name, [*self.models, *ROLES, *self.sarcasm.cbart])
        if taken := self.sarcasm.cbart.keys() & {*self.models, *ROLES}:
            raise ValueError(f"sarcasm.cbart.{min(taken)} has the name of a model; give it another")
        for key, name in self._own_models():
            require(key, name, self.models)
            if not self.models[name].runs_here:
                raise ValueError(f"{key} must be a model that runs here, not one on a server")
        return self

    @model_validator(mode="after")
    def _methods_exist(self) -> Self:
        for name, method in self.methods.items():
            require(f"methods.{name}.adapter", method.adapter, self.adapters)
            for step in method.steps or []:
                require(f"methods.{name}.steps.adapter", step.adapter, self.adapters)
            for member in method.pool or []:
                require(f"methods.{name}.pool", member, self.of_kind("direct", "ircot", "chain"))
        for name, sarcastic in self.sarcasm.methods.items():
            require(f"sarcasm.methods.{name}.adapter", sarcastic.adapter, self.adapters)
            if sarcastic.kind == "chain" and name in self.sarcasm.table1:
                require(f"sarcasm.methods.{name}", name, self.of_kind("chain"))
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
        require("offensiveness", self.offensiveness, self.of_kind("ircot"))
        for name in self.sweeps.run:
            require("sweeps.run", name, self.sweeps.searches)
            search = self.sweeps.searches[name]
            require(f"sweeps.searches.{name}.method", search.method, self.of_kind("direct", "ircot"))
        return self

    @model_validator(mode="after")
    def _cache_outlives_results(self) -> Self:
        if self.cache.resolve().is_relative_to(Path("results").resolve()):
            raise ValueError("cache must lie outside results/, which is meant to be safe to delete")
        return self

    def _asked_models(self) -> Iterator[tuple[str, str | None]]:
        yield from ((f"adapters.{name}.model", adapter.model) for name, adapter in self.adapters.items())
        for name, method in self.methods.items():
            yield f"methods.{name}.model", method.model
            yield from ((f"methods.{name}.steps.model", step.model) for step in method.steps or [])
        yield "sarcasm.consequence", self.sarcasm.consequence
        yield "sarcasm.rewriter", self.sarcasm.rewriter

    def _own_models(self) -> Iterator[tuple[str, str]]:
        yield "metrics.grounding", self.metrics.grounding
        yield "screen.classifier", self.screen.classifier
        yield "ranker.encoder", self.ranker.encoder
        yield from self.sarcasm.own_models()

    @property
    def compared(self) -> list[str]:
        """The methods that Table 2 is asked for."""
        return self.table2 or [name for name, method in self.methods.items() if not method.optional]

    @property
    def judging_model(self) -> str | None:
        """None for the crowd ranker, which is the default judge in the one language that it knows."""
        judge = self.judge.model or (RANKER if self.language == "en" else "eye")
        return None if judge == RANKER and RANKER not in self.models else judge

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, method in self.methods.items() if method.kind in kinds]

    def with_pools(self, methods: list[str]) -> list[str]:
        """The methods, each after those that it pools."""
        return list(
            dict.fromkeys(part for name in methods for part in [*(self.methods[name].pool or []), name])
        )

    def model_name(self, role_or_name: str) -> str:
        return str(getattr(self, role_or_name) or self.teacher) if role_or_name in ROLES else role_or_name

    @property
    def asks_through_files(self) -> bool:
        """A job that awaits replies fails, and must not keep the others from asking in the same round."""
        return any(model.server and model.server.folder for model in self.models.values())

    def model(self, role_or_name: str) -> ModelSettings:
        return self.models[self.model_name(role_or_name)]

    def is_shown_pictures(self, role_or_name: str) -> bool:
        """A writer other than the eye gets only words. A server gets no more in any other role."""
        is_writer = self.model_name(role_or_name) == self.model_name("writer") != self.model_name("eye")
        is_apart = is_writer and (role_or_name == "writer" or not self.model(role_or_name).runs_here)
        return self.model(role_or_name).vision and not is_apart

    def model_of(self, step: Step) -> str:
        """A role, or a model's name."""
        return self.adapters[step.adapter].model if step.adapter else step.model or "writer"

    def steps_of(self, method: str) -> list[Step]:
        """None for a method that is no chain."""
        settings, adapter = self.methods[method], self.adapter_of(method)
        own = self.model(adapter.model if adapter else str(settings.own_model))
        learned = bool(adapter and adapter.data == "resolutions")
        return steps_of(settings, is_joint=own.style == "joint", learned_resolutions=learned)

    def beta_of(self, owner: Method | Step) -> float:
        return self.beta if owner.beta == "default" else owner.beta

    def seed_of(self, owner: Method | Adapter) -> int:
        return self.seed if owner.seed is None else owner.seed

    def adapter_of(self, method: str) -> Adapter | None:
        return self.adapters.get(self.methods[method].adapter or "")

    def is_penalised(self, step: Step) -> bool:
        return bool(self.beta_of(step) or (step.adapter and self.adapters[step.adapter].negative_sampling))

    def needs_references(self, method: str) -> bool:
        steps = (step for name in self.with_pools([method]) for step in self.steps_of(name))
        return self.methods[method].kind == "reference" or any(
            step.adapter and self.adapters[step.adapter].data == "captions" for step in steps
        )
