"""A folder of things that were costly to make, each named by a digest of what made it.

One file per entry, put in place by a rename: writers need no lock, also on a network file system.
"""

import dataclasses
import gzip
import hashlib
import io
import json
import zlib
from contextlib import suppress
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

    def __init__(self, cache: Path, kind: str, *, durable: bool = False) -> None:
        """`durable` waits for the disk at each entry, so that a power cut cannot take it."""
        self.folder = cache / LAYOUT / kind
        self._durable = durable

    def path(self, key: Any, suffix: str = "") -> Path:
        name = digest(key)
        return self.folder / name[:2] / f"{name}{suffix}"

    def read_json(self, key: Any) -> Any | None:
        with suppress(ValueError):
            return json.loads(self.read_bytes(key, ".json"))
        return None

    def write_json(self, key: Any, value: Any) -> None:
        self.write_bytes(key, ".json", json.dumps(value, default=dataclasses.asdict).encode())

    def read_array(self, key: Any) -> np.ndarray | None:
        with suppress(ValueError, EOFError):
            return np.asarray(np.load(io.BytesIO(self.read_bytes(key, ".npy"))))
        return None

    def write_array(self, key: Any, array: np.ndarray) -> None:
        content = io.BytesIO()
        np.save(content, array)
        self.write_bytes(key, ".npy", content.getvalue())

    def read_bytes(self, key: Any, suffix: str) -> bytes:
        """Empty if the entry is missing or damaged."""
        with suppress(FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error):
            return gzip.decompress(self.path(key, f"{suffix}.gz").read_bytes())
        return b""

    def write_bytes(self, key: Any, suffix: str, content: bytes) -> None:
        # gzip is here for its checksum. Most entries are too small or too random to compress.
        with replacing(self.path(key, f"{suffix}.gz"), durable=self._durable) as draft:
            draft.write_bytes(gzip.compress(content, compresslevel=0, mtime=0))
