"""What the sections of the config share: checked types, and faults put into one line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import is_dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, StringConstraints, ValidationError

Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]  # it becomes part of a path


def a_folder(path: Path) -> Path:
    if not path.is_dir():
        raise ValueError("there is no such folder")
    return path


def hint(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that may be a slip for a known one."""
    return "".join(f"; did you mean {match}?" for match in get_close_matches(name.lower(), list(known), 1))


def first_fault(error: Exception, model: type | None = None) -> str:
    """With the `model` that was being validated, a wrong key gets a suggestion."""
    if not isinstance(error, ValidationError):
        return " ".join(str(error).split())
    # A misspelt key also leaves the right one missing, and the misspelling is the one to show.
    unknown = ("extra_forbidden", "unexpected_keyword_argument")
    fault = min(error.errors(), key=lambda fault: fault["type"] not in unknown)
    # Left out: a list's index, and the labels that pydantic gives a union's members.
    parts = [
        part for part in fault["loc"] if isinstance(part, str) and not re.search(r"\[|^constrained-", part)
    ]
    key = ".".join(parts)
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] in unknown:
        return f"{key} is not a setting{hint(str(fault['loc'][-1]), _keys_at(model, fault['loc'][:-1]))}"
    if fault["type"] == "missing":
        return f"{key} is missing"
    if isinstance(fault["input"], dict) and fault["type"] == "value_error":
        return f"{key}: {message}" if key else message
    return f"{key} is {fault['input']!r}: {message[0].lower()}{message[1:]}"


def _keys_at(kind: Any, place: Sequence[str | int]) -> list[str]:
    """The keys of the section that lies at `place` within a type."""
    if isinstance(kind, type) and is_dataclass(kind):
        fields = get_type_hints(kind)
    elif get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = {name: field.annotation for name, field in kind.model_fields.items()}
    else:
        within = place[1:] if get_origin(kind) in (dict, list) else place
        return [key for part in get_args(kind) for key in _keys_at(part, within)]
    return _keys_at(fields.get(str(place[0])), place[1:]) if place else list(fields)
