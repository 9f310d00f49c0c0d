"""Finds a model's files, on the hub or on this machine, and pins down which version they are."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from wisecrack.data.folders import file_stamp
from wisecrack.data.store import Store, digest, file_digest
from wisecrack.errors import WisecrackError, cause_of

# The first of each is the one that a folder must have.
MODEL_FILES = ("config.json", "*.json", "*.safetensors", "*.model", "*.txt", "*.jinja")
TOKENIZER_FILES = ("tokenizer.json",)
PICKLED_WEIGHTS = (
    "pytorch_model*.bin"  # only where there are no safetensors; torch reads them as mere weights
)
COMMIT_DIGITS, SHA256_DIGITS = 40, 64


@dataclass(frozen=True)
class Checkpoint:
    name: str  # the hub's id, or the folder's or file's own name: fit for a table that will be shared
    revision: str  # the hub's commit, or a digest of the files
    path: str
    stamp: str = field(default="", compare=False)  # of the files as found; it spares reading them again

    def folder(self) -> Path:
        if not self._place().is_dir():
            raise WisecrackError(f"{self.name} is a single file, where a folder with config.json is needed")
        return Path(self.path)

    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder() / "config.json").read_bytes()))
        except (FileNotFoundError, TypeError, ValueError) as error:
            raise WisecrackError(f"cannot read the config.json of {self.name}: {cause_of(error)}") from None

    def file(self) -> Path:
        if not self._place().is_file():
            raise WisecrackError(f"{self.name} is a folder, where a single file of weights is needed")
        return Path(self.path)

    def verify(self) -> None:
        """What a model computes is stored under its revision, so its files must still be that revision's."""
        now = stamp(self._place())
        if now == self.stamp:
            return
        if len(self.revision) == SHA256_DIGITS and not _has_digest(self.path, now, self.revision):
            raise WisecrackError(f"the files of {self.name} in {self.path} changed during the run; run again")
        if len(self.revision) == COMMIT_DIGITS and self.stamp and not _is_as_downloaded(self.path, now):
            raise WisecrackError(f"the files of {self.name} changed after their download; {self._remedy}")

    def verified[T](self, results: Iterable[T]) -> Iterator[T]:
        """Weights are mapped from their files, so a copy over those changes a model that is loaded."""
        for result in results:
            self.verify()
            yield result

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around any library's reading of the files, whose errors are of all types and name no model."""
        self.verify()
        try:
            yield
        except WisecrackError:
            raise
        except Exception as error:
            is_not_damage = isinstance(error, ImportError | MemoryError) or "memory" in str(error)
            advice = "" if is_not_damage else f"; if its files are incomplete, {self._remedy}"
            raise WisecrackError(f"cannot load {self.name}: {cause_of(error)}{advice}") from error
        self.verify()

    @property
    def _remedy(self) -> str:
        if len(self.revision) == COMMIT_DIGITS:
            return f"run `hf download --force-download {self.name} --revision {self.revision}`"
        return f"replace {self.path}"

    def _place(self) -> Path:
        if not Path(self.path).exists():
            raise WisecrackError(
                f"{self.name} is gone from {self.path}; delete results/checkpoints and run again"
            )
        return Path(self.path)


@lru_cache
def sees_pictures(checkpoint: Checkpoint) -> bool:
    """For a model whose files are on this machine."""
    return "vision_config" in checkpoint.config()


def stamp(path: Path) -> str:
    """Changes whenever a model's folder or a single file does, without reading it."""
    return digest([(str(file), file_stamp(file)) for file in _files(path, MODEL_FILES)])


def find_checkpoint(
    source: str, revision: str | None, cache: Path, files: tuple[str, ...] = MODEL_FILES
) -> Checkpoint:
    path = Path(source).expanduser()
    if path.is_file() and files == MODEL_FILES:
        return _local(path.absolute(), files, cache)  # not resolved: a link's target may lack the suffix
    found = _local(path.resolve(), files, cache) if path.is_dir() else _download(source, revision, files)
    if not Path(found.path, files[0]).is_file():
        raise WisecrackError(f"{source} has no {files[0]}")
    return found


def _files(path: Path, patterns: tuple[str, ...]) -> list[Path]:
    if path.is_file():
        return [path]
    # transformers reads pickled weights only where there are no others.
    if patterns == MODEL_FILES and not any(path.glob("*.safetensors")):
        patterns += (PICKLED_WEIGHTS,)
    return sorted({file for pattern in patterns for file in path.glob(pattern)})


def _local(path: Path, files: tuple[str, ...], cache: Path) -> Checkpoint:
    digests, found = Store(cache, "checkpoints"), stamp(path)
    key = [found, files]
    if (revision := digests.read_json(key)) is None:
        revision = _content_digest(path, files)
        digests.write_json(key, revision)
    return Checkpoint(path.name, revision, str(path), found)


def _content_digest(path: Path, files: tuple[str, ...]) -> str:
    return digest({file.name: file_digest(file) for file in _files(path, files)})


@lru_cache
def _has_digest(path: str, _stamp: str, revision: str) -> bool:
    with suppress(FileNotFoundError):
        return _content_digest(Path(path), MODEL_FILES) == revision
    return False


@lru_cache
def _is_as_downloaded(path: str, _stamp: str) -> bool:
    """The hub's cache names each large file by its digest."""
    blobs = [file.resolve() for file in _files(Path(path), MODEL_FILES)]
    named = [blob for blob in blobs if len(blob.name) == SHA256_DIGITS]
    return all(blob.is_file() and file_digest(blob) == blob.name for blob in named)


def _announce(name: str, revision: str | None, files: tuple[str, ...]) -> None:
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    with suppress(Exception), disable_progress_bars():  # the download itself reports any fault
        planned = snapshot_download(
            name, revision=revision, allow_patterns=list(files), ignore_patterns=["*/*"], dry_run=True
        )
        megabytes = sum(file.file_size or 0 for file in planned if file.will_download) / 1e6
        print(f"Downloading {name} ({megabytes:,.0f} MB) to {constants.HF_HUB_CACHE}", file=sys.stderr)


def _download(name: str, revision: str | None, files: tuple[str, ...]) -> Checkpoint:
    from httpx2 import InvalidURL, TransportError
    from huggingface_hub import constants, snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    # Some machines set it to decades, to mean no limit, and that overflows httpx2's wait for a connection.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 60 * 60)
    unreachable = (ImportError, ValueError, InvalidURL, TransportError)

    def snapshot(**options: Any) -> str:
        try:
            return str(snapshot_download(name, **options))
        except unreachable:
            # The hub's client turns to its cache when the network is down, but not when a proxy is at fault.
            with suppress(OSError):
                return str(snapshot_download(name, local_files_only=True, **options))
            raise

    try:
        known = try_to_load_from_cache(name, files[0], revision=revision)
        if isinstance(known, str) and not any(Path(known).parents[2].glob("blobs/*.incomplete")):
            disable_progress_bars()
        else:
            _announce(name, revision, files)
        path = snapshot(revision=revision, allow_patterns=list(files), ignore_patterns=["*/*"])
        if files == MODEL_FILES and not any(Path(path).glob("*.safetensors")):
            snapshot(revision=Path(path).name, allow_patterns=PICKLED_WEIGHTS)
    except (OSError, *unreachable) as error:
        raise WisecrackError(
            f"{name} is not a folder, and could not be downloaded: {cause_of(error)}"
        ) from None
    return Checkpoint(name, Path(path).name, path, stamp(Path(path)))
