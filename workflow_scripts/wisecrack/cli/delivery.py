"""Puts results where the user will find them: never among their pictures, and never over their work."""

import os
import shutil
from itertools import count
from pathlib import Path

import click

from wisecrack.data.atomic import replacing
from wisecrack.data.store import Store, file_digest
from wisecrack.errors import WisecrackError

DEFAULT_NAME = "wisecrack-captions"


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
    delivered = Store(cache, "delivered")
    delivered.write_json(file_digest(source), True)
    if target.exists() and not delivered.read_json(file_digest(target)):
        names = (target.with_stem(f"{target.stem}-kept-{number}") for number in count(1))
        kept = target.rename(next(name for name in names if not name.exists()))
        click.echo(f"Your own {target.name} is now {kept}", err=True)
    with replacing(target) as draft:
        shutil.copyfile(source, draft)
