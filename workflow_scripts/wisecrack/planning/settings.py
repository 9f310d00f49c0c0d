"""The shape of the config. Its defaults, and what each key means, are in config.yaml."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from wisecrack.datasets.settings import SourceName, Sources
from wisecrack.hosted.server import Server
from wisecrack.humor.prompts import Style
from wisecrack.models.interface import Precision
from wisecrack.validation import Name, a_folder

ROLES = ("teacher", "resolver", "student")
MOST_CANDIDATES = 200


def _as_path(value: Any) -> Any:
    # Snakemake reads `--config images=2024` as a number.
    return Path(str(value)).expanduser() if isinstance(value, str | int | float) and value != "" else value


def _existing(path: Path) -> Path:
    if not path.exists():
        # Snakemake turns 2024_01 or 007 into another number.
        hint = "; write a name of digits as ./NAME" if str(path).replace(".", "").isdigit() else ""
        raise ValueError(f"there is no such file or folder{hint}")
    return path


def _a_file(path: Path) -> Path:
    if not path.is_file():
        raise ValueError("this must be a file")
    return path


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


UserPath = Annotated[Path, Field(strict=True), BeforeValidator(_as_path)]
Existing = Annotated[UserPath, AfterValidator(_existing)]
File = Annotated[Existing, AfterValidator(_a_file)]
Share = Annotated[float, Field(ge=0, le=1)]
Beta = Annotated[float, Field(ge=0, le=100)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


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
    use: Annotated[list[SourceName], BeforeValidator(_as_list)]


class Penalty(Section):
    source: Literal["resolutions", "built_in"]
    min_pictures: PositiveInt
    literal: bool
    most_tokens: PositiveInt | None


class Training(Section):
    epochs: PositiveFloat
    learning_rate: PositiveFloat
    batch_size: PositiveInt
    answers_per_example: PositiveInt
    warmup_share: Annotated[float, Field(ge=0, lt=1)]
    lora_rank: PositiveInt
    lora_alpha: PositiveFloat


class Adapter(Section):
    data: Literal["captions", "resolutions"]
    model: Name = "student"
    position_width: PositiveFloat | None = None
    negative_sampling: Annotated[float, Field(ge=0)] = 0
    spare_gold: bool = False
    training: Training  # filled in from the top-level section when the config is read


class Method(Section):
    kind: Literal["reference", "direct", "ircot"]
    model: Name | None = None
    adapter: Name | None = None
    prompt: Name | None = None
    beta: Beta | Literal["default"] = 0.0
    title: str | None = None
    paper_label: str | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.model and self.adapter:
            raise ValueError("give a model or an adapter, not both: an adapter names its own model")
        if (self.kind == "direct") != bool(self.prompt):
            raise ValueError("a direct method needs a prompt, and no other kind takes one")
        if self.kind == "reference" and (self.model or self.adapter or self.beta):
            raise ValueError("a reference method takes no model, adapter or beta")
        return self


class Metrics(Section):
    tokenizer: Literal["simple", "ptb"]
    grounding: Name
    baseline: Name | None


class Settings(Section):
    preset: Name | None
    images: Annotated[list[Existing], Field(min_length=1), BeforeValidator(_as_list)] | None
    captions: File | None
    human_captions: bool
    corrections: File | None
    datasets: Datasets
    splits: Splits
    resolution_pictures: PositiveInt | None
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    language: Name
    prompts: Annotated[UserPath, AfterValidator(a_folder)] | None
    cache: UserPath
    models: dict[Name, ModelSettings]
    teacher: Name
    resolver: Name
    student: Name
    spending_cap: Annotated[float, Field(ge=0)]
    candidates: Annotated[int, Field(ge=1, le=MOST_CANDIDATES)]
    beta: Beta
    penalty: Penalty
    coco_captions: Annotated[File | Literal["download"] | None, Field(union_mode="left_to_right")]
    training: Training
    adapters: dict[Name, Adapter]
    methods: dict[Name, Method]
    table2: Annotated[list[Name], Field(min_length=1), BeforeValidator(_as_list)] | None
    captioner: Name
    metrics: Metrics

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        models_and_roles = [*self.models, *ROLES]
        for role in ROLES:
            _require(role, getattr(self, role), self.models)
        for name, adapter in self.adapters.items():
            _require(f"adapters.{name}.model", adapter.model, models_and_roles)
        for name, method in self.methods.items():
            _require(f"methods.{name}.model", method.model, models_and_roles)
            _require(f"methods.{name}.adapter", method.adapter, self.adapters)
        for name in self.table2 or []:
            _require("table2", name, self.methods)
        _require("captioner", self.captioner, self.methods)
        _require("metrics.baseline", self.metrics.baseline, self.methods)
        _require("metrics.grounding", self.metrics.grounding, self.models)
        return self

    @model_validator(mode="after")
    def _servers_can_do_their_part(self) -> Self:
        if self.models[self.metrics.grounding].server:
            raise ValueError("metrics.grounding must be a model that runs here, not one on a server")
        for name in self.table2 or self.methods:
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

    def adapter_of(self, method: str) -> Adapter | None:
        return self.adapters.get(self.methods[method].adapter or "")

    def is_penalised(self, method: str) -> bool:
        adapter = self.adapter_of(method)
        return bool(self.beta_of(method) or (adapter and adapter.negative_sampling))

    def needs_references(self, method: str) -> bool:
        adapter = self.adapter_of(method)
        return self.methods[method].kind == "reference" or (
            adapter is not None and adapter.data == "captions"
        )


def _require(key: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise ValueError(f"{key} names {name!r}, which is not one of {', '.join(known)}")
