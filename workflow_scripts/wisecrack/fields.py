"""The checked types that the config's sections are made of."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from wisecrack.validation import Name, a_folder, hint

MOST_CANDIDATES = 200


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def require(key: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise ValueError(f"{key} names {name!r}, which is not one of {', '.join(known)}{hint(name, known)}")


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_path(value: Any) -> Any:
    # Snakemake reads `--config images=2024` as a number.
    return Path(str(value)).expanduser() if isinstance(value, str | int | float) and value != "" else value


def _existing(path: Path) -> Path:
    if not path.exists():
        # Snakemake turns 2024_01 or 007 into another number.
        advice = "; write a name of digits as ./NAME" if str(path).replace(".", "").isdigit() else ""
        raise ValueError(f"there is no such file or folder{advice}")
    return path


def _a_file(path: Path) -> Path:
    if not path.is_file():
        raise ValueError("this must be a file")
    return path


def _distinct(items: list[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


SEVERAL = (Field(min_length=1), BeforeValidator(as_list), AfterValidator(_distinct))

UserPath = Annotated[Path, Field(strict=True), BeforeValidator(_as_path)]
Existing = Annotated[UserPath, AfterValidator(_existing)]
File = Annotated[Existing, AfterValidator(_a_file)]
Folder = Annotated[UserPath, AfterValidator(a_folder)]
Names = Annotated[list[Name], *SEVERAL]
Share = Annotated[float, Field(ge=0, le=1)]
Beta = Annotated[float, Field(ge=0, le=100)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Count = Annotated[int, Field(ge=1, le=MOST_CANDIDATES)]
