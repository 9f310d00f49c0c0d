"""The checksums of a folder's files. They are written last, and show that the files are whole."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from wisecrack.data.atomic import replacing
from wisecrack.data.store import file_digest

CHECKSUMS_FILE = "seal.json"  # the name is part of the cache's layout


def write_checksums(folder: Path, label: str = "") -> None:
    # The folder's forerunner is deleted next, so this one must survive a power cut.
    for path in _files(folder):
        _flush(path)
    with replacing(folder / CHECKSUMS_FILE) as draft:
        draft.write_text(json.dumps(_contents(folder, label)), encoding="utf-8")
        _flush(draft)


def is_intact(folder: Path, label: str = "") -> bool:
    """The checksums were written with this label, and the folder has not changed since."""
    try:
        return bool(json.loads((folder / CHECKSUMS_FILE).read_bytes()) == _contents(folder, label))
    except (FileNotFoundError, ValueError):
        return False


def _files(folder: Path) -> list[Path]:
    """Without the hidden ones, which file browsers and network file systems add."""
    return [path for path in folder.glob("[!.]*") if path.name != CHECKSUMS_FILE]


def _contents(folder: Path, label: str) -> dict[str, Any]:
    files = _files(folder)
    with ThreadPoolExecutor() as pool:
        digests = dict(zip((path.name for path in files), pool.map(file_digest, files), strict=True))
    return {"label": label, "files": digests}


def _flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
