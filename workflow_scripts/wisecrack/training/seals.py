"""A seal lists the digests of a folder's files. It is written last, and shows that they are whole."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from wisecrack.data.atomic import replacing
from wisecrack.data.store import file_digest

SEAL = "seal.json"


def seal(folder: Path, label: str = "") -> None:
    # The folder's forerunner is deleted next, so this one must survive a power cut.
    for path in _files(folder):
        _flush(path)
    with replacing(folder / SEAL) as draft:
        draft.write_text(json.dumps(_contents(folder, label)), encoding="utf-8")
        _flush(draft)


def is_intact(folder: Path, label: str = "") -> bool:
    """The folder was sealed with this label, and has not changed since."""
    try:
        return bool(json.loads((folder / SEAL).read_bytes()) == _contents(folder, label))
    except (FileNotFoundError, ValueError):
        return False


def _files(folder: Path) -> list[Path]:
    """Without the hidden ones, which file browsers and network file systems add."""
    return [path for path in folder.glob("[!.]*") if path.name != SEAL]


def _contents(folder: Path, label: str) -> dict[str, Any]:
    files = _files(folder)
    with ThreadPoolExecutor() as pool:
        digests = dict(zip((path.name for path in files), pool.map(file_digest, files), strict=True))
    return {"label": label, "files": digests}


def _flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
