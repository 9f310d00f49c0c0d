"""The files of `wisecrack caption --draw`."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import NamedTemporaryFile

import click
import polars as pl

from wisecrack.cli.delivery import deliver
from wisecrack.errors import WisecrackError
from wisecrack.progress import progress
from wisecrack.report.terminal import plain


def deliver_drawn(done: pl.DataFrame, paths: Mapping[str, Path], layout: str, out: Path, cache: Path) -> None:
    """Each picture with its best caption. One that cannot be drawn stops no other."""
    from wisecrack.captioning.drawing import drawn_file  # matplotlib is slow to import

    folder, count = out / "pictures", 0
    for image_id, text in progress(done.select("image_id", "caption").iter_rows(), done.height):
        try:
            name, content = drawn_file(paths.get(image_id, Path(image_id)), image_id, text, layout)
        except WisecrackError as error:
            click.echo(plain(f"Not drawn: {image_id}: {error}"), err=True)
            continue
        with NamedTemporaryFile() as made:
            Path(made.name).write_bytes(content)
            deliver(Path(made.name), folder / name, cache)
        count += 1
    click.echo(f"Drew {count} of {done.height} in {folder}", err=True)
