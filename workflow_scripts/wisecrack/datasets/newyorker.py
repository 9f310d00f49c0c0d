"""The "explanation" part of the New Yorker caption contest (Hessel et al., 2023)."""

from pathlib import Path

from wisecrack.datasets.files import DatasetFiles
from wisecrack.datasets.hub import read_rows, save_picture
from wisecrack.datasets.rows import Row

# The column `label` is not the caption but its explanation.
_COLUMNS = {"contest_number": int, "caption_choices": str}


def read(dataset: DatasetFiles) -> list[Row]:
    source = dataset.sources.newyorker
    rows: list[Row] = []
    saved: set[Path] = set()
    for split in source.splits:
        for picture, cells in read_rows(dataset, source, split, _COLUMNS):
            path = dataset.downloads / "pictures" / f"{cells['contest_number']}.jpg"
            if path not in saved:  # A cartoon is repeated for each of its captions.
                save_picture(path, picture)
                saved.add(path)
            rows.append(Row(path, cells["caption_choices"], split))
    return rows
