"""The shape of the config's `sarcasm` section."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import NonNegativeFloat, PositiveInt, model_validator

from wisecrack.datasets.settings import SourceName
from wisecrack.fields import Count, File, Folder, Names, Section, UserPath, require
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.sarcasm.keywords import Keywords
from wisecrack.validation import Name


class FactorPowers(Section):
    """The powers of the three factors of Equation 2."""

    relation: NonNegativeFloat = 1
    sarcasticness: NonNegativeFloat = 1
    grammaticality: NonNegativeFloat = 1


class SarcasmMethod(Section):
    kind: Literal["egrm", "r3", "mts", "tuned", "chain"]
    keywords: Keywords = "both"
    weights: FactorPowers = FactorPowers()
    adapter: Name | None = None
    title: str | None = None
    paper_label: str | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if (self.kind == "tuned") != bool(self.adapter):
            raise ValueError("a tuned method needs an adapter, and no other kind takes one")
        if self.kind != "egrm" and (self.keywords != "both" or self.weights != FactorPowers()):
            raise ValueError("only an egrm method takes keywords or weights")
        return self


class Pairs(Section):
    dataset: SourceName | None
    images: Folder | None
    captions: File | None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.images) != bool(self.captions):
            raise ValueError("images and captions go together")
        return self


class Sarcasm(Section):
    dataset: SourceName | None
    lexicons: UserPath | None
    tagger: Name
    most_tags: PositiveInt
    named_tags_only: bool
    sentiments: File | None
    consequence: Name
    writers: Names
    candidates: Count
    relation: Name
    contradiction: Name
    grammar: Name
    corpus: File | None
    sentiment_classifier: Name
    rewriter: Name
    pairs: Pairs
    cbart: dict[Name, CbartTraining]
    methods: dict[Name, SarcasmMethod]
    table1: Names
    captioner: Name

    @model_validator(mode="after")
    def _methods_exist(self) -> Self:
        for name in self.table1:
            require("table1", name, self.methods)
        egrm = [name for name, method in self.methods.items() if method.kind == "egrm"]
        require("captioner", self.captioner, egrm)
        return self

    def own_models(self) -> Iterator[tuple[str, str]]:
        """The keys that must name a model that runs here, each with the name."""
        for key in ("tagger", "relation", "contradiction", "grammar", "sentiment_classifier"):
            yield f"sarcasm.{key}", getattr(self, key)
        for name, training in self.cbart.items():
            yield f"sarcasm.cbart.{name}.base", training.base
