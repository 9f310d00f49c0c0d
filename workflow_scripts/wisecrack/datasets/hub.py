"""Data sets on the Hugging Face Hub: Parquet files with the pictures inside."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import httpx2
import pyarrow as pa
import pyarrow.parquet as pq
from huggingface_hub import HfApi, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from wisecrack.data.atomic import replacing
from wisecrack.datasets.files import MOST_BYTES, DatasetFiles
from wisecrack.datasets.settings import HubSource, Remote, Split
from wisecrack.datasets.transfer import GoneError, TransferError, TransientError, fault_of, retrying
from wisecrack.errors import WisecrackError
from wisecrack.validation import first_fault

_PATTERNS = {"train": "train-*.parquet", "dev": "validation-*.parquet", "test": "test-*.parquet"}


class _Stored(BaseModel):
    oid: str = Field(validation_alias=AliasChoices("oid", "sha256"))


class _ListedFile(BaseModel):
    """Read from the Hub's answer, or from a listing that was kept."""

    path: str = Field(validation_alias=AliasChoices("path", "rfilename"))
    size: int | None = None
    lfs: _Stored | None = None


_LISTING = TypeAdapter(list[_ListedFile])


def read_rows(
    dataset: DatasetFiles, source: HubSource, split: Split, columns: dict[str, type]
) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """Each row's picture and `columns`, a few rows at a time. Rows with an empty cell are left out."""
    for shard in _shards(dataset, source, _PATTERNS[split]):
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


def _shards(dataset: DatasetFiles, source: HubSource, pattern: str) -> list[Path]:
    if dataset.filled:
        # The subset's folder by name, or else none: its siblings are other folds, with other splits.
        if found := dataset.find(f"{source.subset}/{pattern}") or sorted(dataset.filled.glob(pattern)):
            return found
        raise dataset.lacks(f"{source.subset}/{pattern}")

    folder = dataset.downloads / source.revision / source.subset
    shards = []
    for file in _listing(dataset, source, folder / "listing.json", pattern):
        address = hf_hub_url(
            source.repository,
            file.path,
            repo_type="dataset",
            revision=source.revision,
            endpoint=source.address,
        )
        # Not hf_hub_download, which neither checks the sha256 nor resumes what an earlier run began.
        remote = Remote(address=address, sha256=file.lfs and file.lfs.oid)
        target = folder / PurePosixPath(file.path).name
        shards.append(
            dataset.download(target, remote, _check_parquet, min(file.size or MOST_BYTES, MOST_BYTES))
        )
    return sorted(shards)


def _listing(dataset: DatasetFiles, source: HubSource, kept: Path, pattern: str) -> list[_ListedFile]:
    """The listing is kept like any other download, so a second run needs no network."""
    wanted = f"{source.subset}/{pattern}"
    with suppress(FileNotFoundError, ValidationError):
        if files := _matching(_LISTING.validate_json(kept.read_bytes()), wanted):
            return files
    try:
        listed = retrying(dataset.sources)(_ask_hub, source, dataset.sources.timeout)
        if not (files := _matching(listed, wanted)):
            raise GoneError("there is no such file")
    except TransferError as error:
        raise WisecrackError(
            f"cannot find {wanted} in {source.repository} at {source.address} ({error}); run again later, "
            f"or put the files in a folder and name it in datasets.{dataset.name}.folder"
        ) from error
    with replacing(kept) as draft:
        draft.write_bytes(_LISTING.dump_json(listed))
    return files


def _matching(files: list[_ListedFile], pattern: str) -> list[_ListedFile]:
    return [file for file in files if fnmatchcase(file.path, pattern)]


def _ask_hub(source: HubSource, timeout: float) -> list[_ListedFile]:
    # No token: the address may be anybody's mirror.
    hub = HfApi(source.address, token=False)
    try:
        info = hub.dataset_info(
            source.repository, revision=source.revision, timeout=timeout, files_metadata=True
        )
        return _LISTING.validate_python(info.siblings, from_attributes=True)
    except HfHubHTTPError as error:
        raise fault_of(error.response) from error
    except (httpx2.HTTPError, OSError) as error:
        raise TransientError(first_fault(error)) from error
    except (ImportError, KeyError, TypeError, ValueError) as error:
        raise GoneError(f"no list of files: {first_fault(error)}") from error


def _check_parquet(path: Path) -> None:
    try:
        pq.read_metadata(path)
    except (pa.ArrowException, OSError) as error:
        raise GoneError("not a Parquet file") from error
