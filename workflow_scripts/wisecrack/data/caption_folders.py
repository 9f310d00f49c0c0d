"""The files that make a folder a table of captions. The Snakefile imports this, so it needs no library."""

import posixpath
from pathlib import Path

from wisecrack.data.folders import files_within, printable
from wisecrack.data.formats import EXTENSIONS
from wisecrack.errors import WisecrackError

METADATA = ("metadata.jsonl", "metadata.csv", "metadata.parquet")


def caption_files(folder: Path) -> dict[str, Path]:
    """An image folder's metadata files by their paths in it, or else each .txt by its picture's name."""
    names = sorted(
        name for name in files_within(folder, (*METADATA, ".txt", *EXTENSIONS)) if printable(name) == name
    )
    if metadata := [name for name in names if posixpath.basename(name) in METADATA]:
        return {name: folder / name for name in metadata}

    texts = {name[: -len(".txt")]: folder / name for name in names if name.lower().endswith(".txt")}
    # Among pictures, a README.txt is no caption. Without them, the folder mirrors one that has them.
    if pictures := [name for name in names if name.lower().endswith(EXTENSIONS)]:
        stems = {posixpath.splitext(name)[0] for name in pictures}
        texts = {name: texts[name] for name in sorted(texts.keys() & {*pictures, *stems})}
    if not texts:
        raise WisecrackError(f"{folder} holds no metadata.jsonl or metadata.csv, and no picture's .txt file")
    return texts
