"""What the sections of the config share: checked types, and faults put into one line."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints, ValidationError

Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]  # it becomes part of a path


def a_folder(path: Path) -> Path:
    if not path.is_dir():
        raise ValueError("there is no such folder")
    return path


def first_fault(error: Exception) -> str:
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
        return f"{key} is not a setting"
    if fault["type"] == "missing":
        return f"{key} is missing"
    if isinstance(fault["input"], dict) and fault["type"] == "value_error":
        return f"{key}: {message}" if key else message
    return f"{key} is {fault['input']!r}: {message[0].lower()}{message[1:]}"
