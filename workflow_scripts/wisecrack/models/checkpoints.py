"""Finds a model's files, on the hub or on this machine, and pins down which version they are."""

import json
from contextlib import suppress
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Checkpoint:
    name: str  # the hub's id, or the folder's or file's own name: fit for a table that will be shared
    revision: str  # the hub's commit, or a digest of the files
    path: str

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

    def _place(self) -> Path:
        if not Path(self.path).exists():
            raise WisecrackError(
                f"{self.name} is gone from {self.path}; delete results/checkpoints and run again"
            )
        return Path(self.path)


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
    digests, key = Store(cache, "checkpoints"), [stamp(path), files]
    if (revision := digests.read_json(key)) is None:
        revision = digest({file.name: file_digest(file) for file in _files(path, files)})
        digests.write_json(key, revision)
    return Checkpoint(path.name, revision, str(path))


def _download(name: str, revision: str | None, files: tuple[str, ...]) -> Checkpoint:
    from httpx2 import InvalidURL, TransportError
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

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
        if try_to_load_from_cache(name, files[0], revision=revision):
            disable_progress_bars()
        path = snapshot(revision=revision, allow_patterns=list(files), ignore_patterns=["*/*"])
        if files == MODEL_FILES and not any(Path(path).glob("*.safetensors")):
            snapshot(revision=Path(path).name, allow_patterns=PICKLED_WEIGHTS)
    except (OSError, *unreachable) as error:
        raise WisecrackError(
            f"{name} is not a folder, and could not be downloaded: {cause_of(error)}"
        ) from None
    return Checkpoint(name, Path(path).name, path)
