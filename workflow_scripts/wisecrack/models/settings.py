"""An entry of the config's `models`, and what can be asked of that model."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from wisecrack.fields import Folder, Section
from wisecrack.models.hosted.prices import PRICE_LINE, with_price
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Precision
from wisecrack.paths import WRITER

Style = Literal["stepwise", "joint"]


class ModelSettings(Section):
    source: str
    revision: str | None = None
    prompting: Style | None = None
    precision: Precision = "auto"
    server: Server | None = None
    tokenizer: str | None = None
    vision: bool = True
    adapter: Annotated[Literal["built_in"] | Folder | None, Field(union_mode="left_to_right")] = None

    @model_validator(mode="before")
    @classmethod
    def _has_a_price(cls, given: Any) -> Any:
        server = given.get("server") if isinstance(given, dict) and "source" in given else None
        if not isinstance(server, dict) or server.keys() - Server.model_fields.keys():
            return given
        return given | {"server": with_price(server, str(given["source"]), f"to its server: {PRICE_LINE}")}

    @model_validator(mode="after")
    def _tokenizer_is_for_a_server(self) -> Self:
        if self.tokenizer and self.runs_here:
            raise ValueError("only a model on a server takes a tokenizer; any other brings its own")
        if self.adapter and not self.runs_here:
            raise ValueError("a model on a server takes no adapter")
        return self

    @property
    def runs_here(self) -> bool:
        """Only then can it be trained, and score a given answer."""
        return self.server is None

    @property
    def adapter_folder(self) -> Path | None:
        return WRITER if self.adapter == "built_in" else self.adapter

    @property
    def takes_a_bias(self) -> bool:
        return self.runs_here or bool(self.tokenizer)

    @property
    def style(self) -> Style:
        return self.prompting or ("stepwise" if self.runs_here else "joint")
