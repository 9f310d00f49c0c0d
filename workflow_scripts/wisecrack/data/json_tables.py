"""The rows in JSON Lines, in a JSON list such as COCO's results, and in COCO's or Karpathy's annotations."""

import json
import re
from collections.abc import Iterator
from typing import Any

from wisecrack.data.delimited import LineError, Record, TableError

# Numbers stay as they were written, so that a caption such as 1.50 keeps its zero.
_JSON = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda name: None if name == "NaN" else name
)
_CONTENT = re.compile(r"\S")


def json_records(text: str) -> Iterator[Record]:
    for line, row in _rows(text):
        yield Record(line, tuple(row), list(row.values()))


def _rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    if not (start := _CONTENT.search(text)):
        return iter(())
    try:
        document, end = _JSON.raw_decode(text, start.start())
    except (json.JSONDecodeError, RecursionError) as error:
        raise LineError(
            getattr(error, "lineno", 1), "the JSON has a syntax error, or is cut short"
        ) from error
    if _CONTENT.search(text, end):
        return _lines(text)
    return enumerate(_entries(document), start=1)


def _lines(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, source in enumerate(text.split("\n"), start=1):
        if not source.strip():
            continue
        try:
            row = _JSON.decode(source.strip().removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise LineError(line, "JSON Lines needs one whole JSON object on each line")
        yield line, row


def _entries(document: Any) -> list[dict[str, Any]]:
    match document:
        case {"annotations": list(annotations)}:
            images = {str(image.get("id")): image for image in _objects(document.get("images", []))}
            return [_of_coco(each, images.get(str(each.get("image_id")))) for each in _objects(annotations)]
        case {"images": [{"sentences": _}, *_] as images}:
            return [_of_karpathy(image) for image in _objects(images)]
        case dict():
            return [document]
    return [_of_coco(result, None) for result in _objects(document)]


def _of_coco(annotation: dict[str, Any], image: dict[str, Any] | None) -> dict[str, Any]:
    if "image_id" not in annotation or annotation.keys() & {"image", "file_name"}:
        return annotation
    image = image or {}
    split = {"split": image["split"]} if "split" in image else {}
    return {"image": image.get("file_name", annotation["image_id"]), **split, **annotation}


def _of_karpathy(image: dict[str, Any]) -> dict[str, Any]:
    split = image.get("split")
    return {
        "image": image.get("filename"),
        "caption": [sentence.get("raw") for sentence in _objects(image.get("sentences", []))],
        "split": "train" if split == "restval" else split,
    }


def _objects(items: Any) -> list[dict[str, Any]]:
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise TableError("is not a JSON table, which is a list of objects with the columns as keys")
    return items
