"""SentiCap's pictures with negative captions (Mathews et al., 2016). The test split has 503 of them."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from wisecrack.datasets.files import DatasetFiles
from wisecrack.datasets.links import FILE_NAME, Link, LinkedPictures
from wisecrack.datasets.rows import Row
from wisecrack.errors import WisecrackError

_NEGATIVE = 0
_SPLITS = {"train": "train", "val": "dev", "test": "test"}


class _Sentence(BaseModel):
    raw: str
    sentiment: int


class _Picture(BaseModel):
    filename: Annotated[str, StringConstraints(pattern=FILE_NAME)]
    split: Literal["train", "val", "test"]
    sentences: list[_Sentence]


class _Annotations(BaseModel):
    images: list[_Picture]


def read(dataset: DatasetFiles, cache: Path) -> list[Row]:
    source = dataset.sources.senticap
    captions = [
        (entry.filename, sentence.raw, _SPLITS[entry.split])
        for entry in _entries(dataset.unpacked("senticap_dataset.json", source.archive))
        for sentence in entry.sentences
        if sentence.sentiment == _NEGATIVE and _SPLITS[entry.split] in source.splits
    ]
    names = sorted({name for name, _, _ in captions})
    folders = [*dataset.find("val2014"), dataset.filled] if dataset.filled else []
    pictures = LinkedPictures(dataset, folders, cache)
    paths = pictures.take((Link(name, f"{source.pictures.rstrip('/')}/{name}") for name in names), len(names))
    if names and not paths:
        raise WisecrackError(
            f"every picture at {source.pictures} has {pictures.dead_links}; mend datasets.senticap.pictures, "
            f"or put COCO's val2014 pictures in {dataset.downloads / 'pictures'}"
        )
    pictures.warn_of_dead_links()
    return [Row(paths[name], caption, split) for name, caption, split in captions if name in paths]


def _entries(path: Path) -> list[_Picture]:
    try:
        return _Annotations.model_validate_json(path.read_bytes()).images
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "top level"
        raise WisecrackError(f"{path} is not SentiCap's file ({place}: {fault['msg']})") from error
