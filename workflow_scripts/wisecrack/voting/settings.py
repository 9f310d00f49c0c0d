"""The config's `voting` section."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveInt, field_validator

from wisecrack.validation import Name


class Voting(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    folder: Path
    pictures: PositiveInt | None
    best_of: list[Name]
    against_reference: Name

    @field_validator("folder")
    @classmethod
    def _outside_results(cls, folder: Path) -> Path:
        folder = folder.expanduser()
        if folder.resolve().is_relative_to(Path("results").resolve()):
            raise ValueError("votes must be kept outside results/, which is safe to delete")
        return folder

    @field_validator("best_of")
    @classmethod
    def _a_choice(cls, methods: list[str]) -> list[str]:
        if len(methods) < 2 or len(set(methods)) < len(methods):
            raise ValueError("name two or more methods, each once")
        return methods

    @field_validator("against_reference")
    @classmethod
    def _another_method(cls, method: str) -> str:
        if method == "reference":
            raise ValueError("name the method to set against the reference")
        return method
