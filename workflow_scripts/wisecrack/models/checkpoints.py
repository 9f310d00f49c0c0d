"""Finds a model's files, on the hub or in a folder, and pins down which version they are."""

from dataclasses import dataclass
from pathlib import Path

from wisecrack.data.store import Store, digest, file_digest
from wisecrack.errors import WisecrackError

MODEL_FILES = ("*.json", "*.safetensors", "*.model", "*.txt", "*.jinja")


@dataclass(frozen=True)
class Checkpoint:
    name: str  # the hub's id, or the folder's own name: fit for a table that will be shared
    revision: str  # the hub's commit, or a digest of the folder's files
    path: str

    def folder(self) -> Path:
        if not Path(self.path, "config.json").is_file():
            raise WisecrackError(
                f"{self.name} is gone from {self.path}; delete results/checkpoints and run again"
            )
        return Path(self.path)


def model_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in MODEL_FILES for file in folder.glob(pattern))


def stamp(folder: Path) -> str:
    """Changes whenever a model's files do, without reading them."""
    return digest([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in model_files(folder)])


def find_checkpoint(source: str, revision: str | None, cache: Path) -> Checkpoint:
    folder = Path(source).expanduser()
    return _local(folder.resolve(), cache) if folder.is_dir() else _download(source, revision)


def _local(folder: Path, cache: Path) -> Checkpoint:
    if not (folder / "config.json").is_file():
        raise WisecrackError(f"{folder} holds no model: it has no config.json")
    digests = Store(cache, "checkpoints")
    if (revision := digests.read_json(stamp(folder))) is None:
        revision = digest({file.name: file_digest(file) for file in model_files(folder)})
        digests.write_json(stamp(folder), revision)
    return Checkpoint(folder.name, revision, str(folder))


def _download(name: str, revision: str | None) -> Checkpoint:
    from huggingface_hub import snapshot_download

    try:
        path = snapshot_download(
            name, revision=revision, allow_patterns=list(MODEL_FILES), ignore_patterns=["*/*"]
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise WisecrackError(
            f"the model {name} is not a folder, and could not be downloaded: {cause}"
        ) from None
    return Checkpoint(name, Path(path).name, path)
