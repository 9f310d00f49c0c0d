"""Puts results where the user will find them: never among their pictures, and never over their work."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.atomic import replacing
from wisecrack.data.exports import EXPORTS
from wisecrack.data.store import Store, file_digest
from wisecrack.errors import WisecrackError

DEFAULT_NAME = "wisecrack-captions"
TABLE = "captions.parquet"
PRODUCTS = (TABLE, "captions.csv", "gallery.html")


class Delivery:
    """A finished result is replaced only in a folder that the user named."""

    def __init__(
        self, pictures: list[Path], style: str, named: Path | None, cache: Path, formats: Sequence[str] = ()
    ) -> None:
        self._folder = output_folder(pictures, named)
        self._pictures = pictures
        self._exports = [name for name in EXPORTS if name in formats]
        if named:
            self._check_exports(named)
        self._is_named = named is not None
        self._subject = [style, *sorted(str(path.resolve()) for path in pictures)]
        self._subjects = Store(cache, "output_folders")
        self._cache = cache

    def hand_over(self, made: Path) -> Path:
        folder = self._folder if self._is_named else self._own_folder()
        self._subjects.write_json(str(folder.resolve()), self._subject)
        if not self._is_named and not _same_captions(made, folder):
            self._keep_earlier(folder)
        for name in PRODUCTS:
            deliver(made / name, folder / name, self._cache)
        return folder

    def export(self, rows: pl.DataFrame, folder: Path) -> None:
        """Each format has a folder, from which our files of an earlier run go once the new ones are made."""
        self._check_exports(folder)
        for name in self._exports:
            with TemporaryDirectory(prefix=".", dir=folder) as drafts:
                targets = {}
                for number, (path, content) in enumerate(EXPORTS[name](rows)):
                    draft = targets[folder / name / path] = Path(drafts, str(number))
                    draft.write_bytes(content)
                for old in sorted((folder / name).rglob("*")):
                    if old not in targets and _was_delivered(old, self._cache):
                        old.unlink()
                for target, draft in targets.items():
                    deliver(draft, target, self._cache)

    def _check_exports(self, folder: Path) -> None:
        for place in (folder / name for name in self._exports):
            output_folder(self._pictures, place)
            if any(path.resolve().is_relative_to(place.resolve()) for path in self._pictures):
                raise WisecrackError(f"{place} holds pictures that you gave; give --out another place")

    def _own_folder(self) -> Path:
        """The one that these pictures had before, or a new one."""
        folder, numbers = self._folder, count(2)
        while True:
            with suppress(FileExistsError):
                folder.mkdir()  # of two runs at once, only one can
                return folder
            if self._subjects.read_json(str(folder.resolve())) == self._subject:
                return folder
            folder = self._folder.with_name(f"{DEFAULT_NAME}-{next(numbers)}")

    def _keep_earlier(self, folder: Path) -> None:
        if ours := [name for name in PRODUCTS if _was_delivered(folder / name, self._cache)]:
            places = (folder / "earlier" / str(number) for number in count(1))
            earlier = next(place for place in places if not place.exists())
            earlier.mkdir(parents=True)
            for name in ours:
                (folder / name).rename(earlier / name)
            click.echo(f"The earlier captions are now in {earlier}", err=True)


def output_folder(pictures: list[Path], chosen: Path | None) -> Path:
    """Checked before any work is done."""
    if chosen is None:
        chosen = Path(DEFAULT_NAME)
        if picture_folder_holding(Path(), pictures):
            chosen = Path.home() / DEFAULT_NAME
    if folder := picture_folder_holding(chosen, pictures):
        raise WisecrackError(f"{chosen} is inside the picture folder {folder}; give --out a place outside it")
    nearest = next(path for path in (chosen, *chosen.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise WisecrackError(f"cannot write to {chosen}: {nearest} is not a folder that you may write in")
    return chosen


def picture_folder_holding(place: Path, pictures: list[Path]) -> Path | None:
    """A given folder that holds the place at any depth, or the place itself if a given file is in it."""
    place = place.resolve()
    for path in pictures:
        if path.is_dir() and place.is_relative_to(path.resolve()):
            return path.resolve()
        if not path.is_dir() and place == path.parent.resolve():
            return place
    return None


def deliver(source: Path, target: Path, cache: Path) -> None:
    """Copy a file. One in its way that we did not write, or that was edited since, gets another name."""
    Store(cache, "delivered").write_json(file_digest(source), True)
    if target.exists() and not _was_delivered(target, cache):
        names = (target.with_stem(f"{target.stem}-kept-{number}") for number in count(1))
        kept = target.rename(next(name for name in names if not name.exists()))
        click.echo(f"Your own {target.name} is now {kept}", err=True)
    with replacing(target) as draft:
        shutil.copyfile(source, draft)


def _was_delivered(file: Path, cache: Path) -> bool:
    return file.is_file() and bool(Store(cache, "delivered").read_json(file_digest(file)))


def _same_captions(one: Path, other: Path) -> bool:
    with suppress(WisecrackError):
        return read_artifact(one / TABLE).equals(read_artifact(other / TABLE))
    return False
