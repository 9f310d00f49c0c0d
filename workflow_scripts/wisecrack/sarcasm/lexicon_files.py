"""The folder of lexicons: where it is, whether it is whole, and filling it safely."""

import json
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from wisecrack.data.atomic import replacing
from wisecrack.data.store import digest, file_digest
from wisecrack.sarcasm.lexicon_tables import TABLES, make_tables

# The number goes up when the tables change, so that an older folder is filled again.
_MANIFEST = "manifest-1.json"


def default_folder() -> Path:
    return user_cache_path("wisecrack") / "lexicons"


def filling_command(folder: Path) -> str:
    option = "" if folder == default_folder() else f" --folder {shlex.quote(str(folder))}"
    return f"wisecrack lexicons{option}"


def table_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.json"


def revision_of(folder: Path) -> str | None:
    """A digest of the data, or None if any of it is missing or damaged."""
    try:
        promised = json.loads((folder / _MANIFEST).read_bytes())
        return digest(promised) if promised == _digests(folder) else None
    except FileNotFoundError, ValueError:
        return None


def fill(folder: Path, fetch: Callable[[Path], Path]) -> str:
    """Make the folder whole unless it is, and give its revision.

    `fetch` gets an empty scratch folder, and gives the place of NLTK's packages.
    """
    if revision := revision_of(folder):
        return revision
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if revision := revision_of(folder):  # Another run filled it while this one waited.
            return revision
        # The name is fixed so that the next run clears away what a killed one left.
        scratch = folder.absolute() / ".wisecrack-scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            tables = make_tables(fetch(scratch))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        for name, table in tables.items():
            _write(table_path(folder, name), table)
        digests = _digests(folder)
        _write(folder / _MANIFEST, digests)
        return digest(digests)


def _digests(folder: Path) -> dict[str, str]:
    return {name: file_digest(table_path(folder, name)) for name in TABLES}


def _write(path: Path, value: object) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, sort_keys=True, separators=(",", ":")), encoding="utf-8")
