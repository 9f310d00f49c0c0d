"""A folder of things that were costly to make, each named by a digest of what made it.

One file per entry, put in place by a rename: writers need no lock, also on a network file system.
"""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from wisecrack.data.atomic import replacing

# Entries of another layout would live in a sibling folder, so a release never misreads an old one.
LAYOUT = "v1"


def digest(value: Any) -> str:
    """Name JSON values and dataclasses by their content."""
    text = json.dumps(value, sort_keys=True, default=dataclasses.asdict)
    return hashlib.sha256(text.encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Store:
    """One kind of entry in the cache. A damaged entry reads as a missing one, and so is made again."""

    def __init__(self, cache: Path, kind: str) -> None:
        self.folder = cache / LAYOUT / kind

    def path(self, key: Any, suffix: str = "") -> Path:
        name = digest(key)
        return self.folder / name[:2] / f"{name}{suffix}"

    def read_json(self, key: Any) -> Any | None:
        try:
            return json.loads(self.path(key, ".json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def write_json(self, key: Any, value: Any) -> None:
        with replacing(self.path(key, ".json")) as draft:
            draft.write_text(json.dumps(value), encoding="utf-8")

    def read_array(self, key: Any) -> np.ndarray | None:
        try:
            return np.asarray(np.load(self.path(key, ".npy")))
        except (FileNotFoundError, ValueError, EOFError):
            return None

    def write_array(self, key: Any, array: np.ndarray) -> None:
        with replacing(self.path(key, ".npy")) as draft, draft.open("wb") as file:
            np.save(file, array)
