"""What tells the workflow that the votes have changed."""

from pathlib import Path

from wisecrack.data.store import file_digest
from wisecrack.voting.vote_store import VoteStore


def stamp(folder: Path) -> str | None:
    path = VoteStore(folder).path
    return file_digest(path) if path.is_file() else None
