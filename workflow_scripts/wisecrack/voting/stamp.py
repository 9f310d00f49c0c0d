"""What tells the workflow that the votes have changed."""

from pathlib import Path

from wisecrack.data.store import file_digest
from wisecrack.voting.box import Box


def stamp(folder: Path) -> str | None:
    path = Box(folder).path
    return file_digest(path) if path.is_file() else None
