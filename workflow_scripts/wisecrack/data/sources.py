"""What a run reads from outside results/, in forms that a job can carry as settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wisecrack.data.caption_folders import caption_files
from wisecrack.data.demo import demo_pictures
from wisecrack.data.folders import find_pictures, listing_digest
from wisecrack.data.store import file_digest
from wisecrack.paths import RESOURCES


@dataclass(frozen=True)
class PictureSource:
    paths: list[Path] | None  # None: the demo set
    skip: list[Path]

    def find(self) -> dict[str, Path]:
        return find_pictures(self.paths, self.skip) if self.paths else demo_pictures()

    def digest(self) -> str:
        return listing_digest(self.find())


@dataclass(frozen=True)
class Tracked:
    """A file and its content's digest. As a rule's input, a path with braces would be read as a pattern."""

    name: str
    sha256: str
    built_in: bool  # then the name is relative to the resources, so that moving the project changes nothing

    @classmethod
    def of(cls, path: Path) -> Self:
        built_in = path.is_relative_to(RESOURCES)
        sha256 = listing_digest(caption_files(path)) if path.is_dir() else file_digest(path)
        return cls(str(path.relative_to(RESOURCES) if built_in else path), sha256, built_in)

    @property
    def path(self) -> Path:
        return RESOURCES / self.name if self.built_in else Path(self.name)
