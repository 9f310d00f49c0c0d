"""The sarcastic tweets with pictures of Cai et al. (2019), as Parquet or as their authors published them."""

import ast
import hashlib
from collections.abc import Iterator
from pathlib import Path

from wisecrack.datasets.hub import read_rows, save_picture
from wisecrack.datasets.rows import Row
from wisecrack.datasets.settings import Split
from wisecrack.datasets.shelf import Shelf
from wisecrack.errors import WisecrackError

_SARCASTIC = 1
_TEXT_FILES = {"train": "train.txt", "dev": "valid2.txt", "test": "test2.txt"}
# The authors left training tweets with these words out, and never published their pictures.
_GIVEAWAYS = {
    *("sarcasm", "sarcastic", "irony", "ironic", "joke", "jokes", "humor", "humour"),
    *("reposting", "exgag", "<url>"),
}


def read(shelf: Shelf) -> list[Row]:
    reader = _from_text if shelf.find(_TEXT_FILES["train"]) else _from_parquet
    return [row for split in shelf.sources.sarcasm.splits for row in reader(shelf, split)]


def _from_parquet(shelf: Shelf, split: Split) -> Iterator[Row]:
    for picture, cells in read_rows(shelf, shelf.sources.sarcasm, split, {"text": str, "label": int}):
        if cells["label"] == _SARCASTIC:
            path = shelf.downloads / "pictures" / f"{hashlib.sha256(picture).hexdigest()[:20]}.jpg"
            save_picture(path, picture)
            yield Row(path, cells["text"], split)


def _from_text(shelf: Shelf, split: Split) -> Iterator[Row]:
    folders, files = shelf.find("dataset_image"), shelf.find(_TEXT_FILES[split])
    if not folders or not files:
        raise shelf.lacks(_TEXT_FILES[split] if folders else "dataset_image/")
    for tweet, text, label in _tweets(files[0]):
        if label == _SARCASTIC and (split != "train" or _GIVEAWAYS.isdisjoint(text.split())):
            yield Row(folders[0] / f"{tweet}.jpg", text, split)


def _tweets(path: Path) -> Iterator[tuple[int, str, int]]:
    with path.open(encoding="utf-8", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                # Where there are two labels, the first is from hashtags and the last from people.
                tweet, text, *_, label = ast.literal_eval(line)
                yield int(tweet), str(text), int(label)
            except (SyntaxError, TypeError, ValueError) as error:
                raise WisecrackError(f"{path}, line {number}: not a list of id, text and label") from error
