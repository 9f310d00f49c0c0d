"""The sarcastic tweets with pictures of Cai et al. (2019), as Parquet or as their authors published them."""

import ast
import hashlib
from collections.abc import Iterator
from pathlib import Path

from wisecrack.datasets.files import DatasetFiles
from wisecrack.datasets.hub import read_rows, save_picture
from wisecrack.datasets.rows import Row
from wisecrack.datasets.settings import Split
from wisecrack.errors import WisecrackError

_SARCASTIC = 1
_TEXT_FILES = {"train": "train.txt", "dev": "valid2.txt", "test": "test2.txt"}
# The authors left training tweets with these words out, and never published their pictures.
_GIVEAWAYS = {
    *("sarcasm", "sarcastic", "irony", "ironic", "joke", "jokes", "humor", "humour"),
    *("reposting", "exgag", "<url>"),
}


def read(dataset: DatasetFiles) -> list[Row]:
    reader = _from_text if dataset.find(_TEXT_FILES["train"]) else _from_parquet
    return [row for split in dataset.sources.sarcasm.splits for row in reader(dataset, split)]


def _from_parquet(dataset: DatasetFiles, split: Split) -> Iterator[Row]:
    for picture, cells in read_rows(dataset, dataset.sources.sarcasm, split, {"text": str, "label": int}):
        if cells["label"] == _SARCASTIC:
            path = dataset.downloads / "pictures" / f"{hashlib.sha256(picture).hexdigest()[:20]}.jpg"
            save_picture(path, picture)
            yield Row(path, cells["text"], split)


def _from_text(dataset: DatasetFiles, split: Split) -> Iterator[Row]:
    folders, files = dataset.find("dataset_image"), dataset.find(_TEXT_FILES[split])
    if not folders or not files:
        raise dataset.lacks(_TEXT_FILES[split] if folders else "dataset_image/")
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
