"""The config's `ranker` section."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from wisecrack.datasets.settings import Folder
from wisecrack.validation import Name, a_folder


class RankerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    ratings: Annotated[Literal["download"] | Path | None, Field(union_mode="left_to_right")]
    pictures: Folder | None
    encoder: Name

    @field_validator("ratings")
    @classmethod
    def _a_table(cls, ratings: str | Path | None) -> str | Path | None:
        if isinstance(ratings, Path) and not (ratings := ratings.expanduser()).is_file():
            raise ValueError("there is no such file; name a table, or download")
        return ratings

    @field_validator("pictures")
    @classmethod
    def _exists(cls, pictures: Path | None) -> Path | None:
        return pictures and a_folder(pictures)
