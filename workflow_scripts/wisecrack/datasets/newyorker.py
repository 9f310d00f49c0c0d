"""The "explanation" part of the New Yorker caption contest (Hessel et al., 2023)."""

from pathlib import Path

from wisecrack.datasets.hub import read_rows, save_picture
from wisecrack.datasets.rows import Row
from wisecrack.datasets.shelf import Shelf

# The column `label` is not the caption but its explanation.
_COLUMNS = {"contest_number": int, "caption_choices": str}


def read(shelf: Shelf) -> list[Row]:
    source = shelf.sources.newyorker
    rows: list[Row] = []
    saved: set[Path] = set()
    for split in source.splits:
        for picture, cells in read_rows(shelf, source, split, _COLUMNS):
            path = shelf.downloads / "pictures" / f"{cells['contest_number']}.jpg"
            if path not in saved:  # A cartoon is repeated for each of its captions.
                save_picture(path, picture)
                saved.add(path)
            rows.append(Row(path, cells["caption_choices"], split))
    return rows
