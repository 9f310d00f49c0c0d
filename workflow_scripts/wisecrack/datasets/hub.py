"""Data sets on the Hugging Face Hub: Parquet files with the pictures inside."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, TypeAdapter, ValidationError

from wisecrack.data.atomic import replacing
from wisecrack.datasets.settings import HubSource, Remote, Split
from wisecrack.datasets.shelf import MOST_BYTES, Shelf
from wisecrack.datasets.transfer import Expected, GoneError, TransferError
from wisecrack.errors import WisecrackError
from wisecrack.validation import first_fault

_PATTERNS = {"train": "train-*.parquet", "dev": "validation-*.parquet", "test": "test-*.parquet"}
_MOST_LISTING_BYTES = 10_000_000


class _Stored(BaseModel):
    oid: str  # the sha256


class _Entry(BaseModel):
    path: str
    size: int = MOST_BYTES
    lfs: _Stored | None = None


_LISTING = TypeAdapter(list[_Entry])


def read_rows(
    shelf: Shelf, source: HubSource, split: Split, columns: dict[str, type]
) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """Each row's picture and `columns`, a few rows at a time. Rows with an empty cell are left out."""
    for shard in _shards(shelf, source, _PATTERNS[split]):
        try:
            with pq.ParquetFile(shard, pre_buffer=False) as file:
                for batch in file.iter_batches(64, columns=["image", *columns]):
                    for row in batch.to_pylist():
                        picture = row["image"] and row["image"]["bytes"]
                        if picture and all(row[name] is not None for name in columns):
                            yield picture, {name: kind(row[name]) for name, kind in columns.items()}
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            raise WisecrackError(
                f"{shard} is not a Parquet file with the columns image, {', '.join(columns)} "
                f"({first_fault(error)}); delete or replace it"
            ) from error


def save_picture(path: Path, content: bytes) -> None:
    """An unchanged file is left alone, so that nothing that was learnt about it goes stale."""
    if not path.is_file() or path.read_bytes() != content:
        with replacing(path) as draft:
            draft.write_bytes(content)


def _shards(shelf: Shelf, source: HubSource, pattern: str) -> list[Path]:
    if shelf.filled:
        # The subset's folder by name, or else none: its siblings are other folds, with other splits.
        if found := shelf.find(f"{source.subset}/{pattern}") or sorted(shelf.filled.glob(pattern)):
            return found
        raise shelf.lacks(f"{source.subset}/{pattern}")

    folder = shelf.downloads / source.revision / source.subset
    files = f"{source.address.rstrip('/')}/datasets/{source.repository}/resolve/{source.revision}"
    shards = []
    for entry in _listing(shelf, source, folder / "listing.json", pattern):
        name = PurePosixPath(entry.path).name
        remote = Remote(address=f"{files}/{source.subset}/{name}", sha256=entry.lfs and entry.lfs.oid)
        shards.append(shelf.download(folder / name, remote, _check_parquet, min(entry.size, MOST_BYTES)))
    return sorted(shards)


def _listing(shelf: Shelf, source: HubSource, saved: Path, pattern: str) -> list[_Entry]:
    """The listing is kept like any other download, so a second run needs no network."""
    hub, tree = source.address.rstrip("/"), f"datasets/{source.repository}/tree/{source.revision}"
    try:
        if not saved.is_file():
            expected = Expected(_MOST_LISTING_BYTES, _read_listing)
            shelf.downloader.download(f"{hub}/api/{tree}/{source.subset}", saved, expected)
        listed = [
            entry for entry in _read_listing(saved) if fnmatchcase(PurePosixPath(entry.path).name, pattern)
        ]
        if not listed:
            raise GoneError("there is no such file")
    except TransferError as error:
        raise WisecrackError(
            f"cannot find {source.subset}/{pattern} at {hub}/{tree} ({error}); run again later, "
            f"or put the files in a folder and name it in datasets.{shelf.name}.folder"
        ) from error
    return listed


def _read_listing(path: Path) -> list[_Entry]:
    try:
        return _LISTING.validate_json(path.read_bytes())
    except ValidationError as error:
        raise GoneError("not a list of files") from error


def _check_parquet(path: Path) -> None:
    try:
        pq.read_metadata(path)
    except (pa.ArrowException, OSError) as error:
        raise GoneError("not a Parquet file") from error
