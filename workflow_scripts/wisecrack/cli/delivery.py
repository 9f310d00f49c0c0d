"""Puts results where the user will find them: never among their pictures, and never over their work."""

import shutil
from itertools import count
from pathlib import Path

import click

from wisecrack.data.atomic import replacing
from wisecrack.data.store import Store, file_digest
from wisecrack.errors import WisecrackError

DEFAULT_NAME = "wisecrack-captions"


def output_folder(pictures: list[Path], chosen: Path | None) -> Path:
    folders = [path.resolve() for path in pictures if path.is_dir()]

    def holder(out: Path) -> Path | None:
        return next((folder for folder in folders if out.resolve().is_relative_to(folder)), None)

    if chosen is None:
        among_files = any(not path.is_dir() and path.parent.samefile(".") for path in pictures)
        chosen = Path(DEFAULT_NAME)
        if among_files or holder(chosen):
            chosen = Path.home() / DEFAULT_NAME
    if folder := holder(chosen):
        raise WisecrackError(f"{chosen} is inside the picture folder {folder}; give --out a place outside it")
    return chosen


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
