"""What the gallery's script is told about each picture. Nothing else of a run reaches the cards."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.errors import PictureError
from wisecrack.report.gallery_previews import previews

Row = dict[str, Any]

# The folders of an absolute path, POSIX or Windows. A folder's name may hold a few spaces.
_FOLDERS = re.compile(r"""(?<![^\s'"(\[=])(?:[A-Za-z]:)?[/\\]+(?:[^\s/\\]+(?: [^\s/\\]+){0,4}[/\\]+)+""")


@dataclass(frozen=True)
class MethodResults:
    """One method's artifacts. Every table has `image_id`, `status` and `reason`."""

    name: str
    label: str
    model: str
    captions: pl.DataFrame  # a row a picture: caption, and the resolution behind it
    candidates: pl.DataFrame | None  # index, caption, resolution
    resolutions: pl.DataFrame | None  # index, resolution
    biased: bool  # whether the penalty was applied, by bias or by training


def without_folders(text: str) -> str:
    """Cut each absolute path in a message down to its last part."""
    return _FOLDERS.sub("", text)


def picture_records(
    images: pl.DataFrame, descriptions: pl.DataFrame | None, methods: Sequence[MethodResults], cache: Path
) -> tuple[list[Row], list[list[Row]]]:
    """For each picture: what its card needs, and each method's chain, which is read only on demand."""
    readable = images.filter(pl.col("status") == "ok")
    preview_of = previews(dict(readable.select("sha256", "path").iter_rows()), cache, count=readable.height)
    described = _by_picture(descriptions)
    captions = [_by_picture(method.captions) for method in methods]
    steps = [(_by_picture(method.resolutions), _by_picture(method.candidates)) for method in methods]

    pictures, chains = [], []
    for image in images.iter_rows(named=True):
        name = image["image_id"]
        chosen = [next(iter(rows[name]), None) for rows in captions]
        preview = preview_of[image["sha256"]] if image["status"] == "ok" else None
        problem = str(preview) if isinstance(preview, PictureError) else _reason(image)
        pictures.append(
            {
                "name": name,
                "preview": preview if isinstance(preview, str) else None,
                "failure": problem and _shareable(problem, image),
                "scene": _scene(described[name][0], image) if described[name] else None,
                "captions": [
                    row and {"text": row["caption"], "failure": _failure(row, image)} for row in chosen
                ],
            }
        )
        chains.append(
            [
                _chain(row, resolutions[name], candidates[name], image)
                for row, (resolutions, candidates) in zip(chosen, steps, strict=True)
            ]
        )
    return pictures, chains


def _by_picture(table: pl.DataFrame | None) -> defaultdict[str, list[Row]]:
    rows = defaultdict(list)
    if table is not None:
        ordered = table.sort("index", maintain_order=True) if "index" in table.columns else table
        for row in ordered.iter_rows(named=True):
            rows[row["image_id"]].append(row)
    return rows


def _scene(row: Row, image: Row) -> Row:
    return {
        "description": row["description"],
        "incongruity": row["incongruity"],
        "corrected": row["corrected"],
        "failure": _failure(row, image),
    }


def _chain(chosen: Row | None, resolutions: list[Row], candidates: list[Row], image: Row) -> Row:
    winner, behind_winner = (chosen["caption"], chosen["resolution"]) if chosen else (None, None)
    written = [behind_winner, *(row["resolution"] for row in [*resolutions, *candidates])]
    distinct = list(dict.fromkeys(filter(None, written)))
    # A resolution is sent once; captions point at it by its place in the list.
    place = {text: index for index, text in enumerate(distinct)}
    runners_up: dict[str, int | None] = {}
    for row in candidates:
        if row["caption"] and row["caption"] != winner:
            runners_up.setdefault(row["caption"], place.get(row["resolution"]))
    failures = (_failure(row, image) for row in [*resolutions, *candidates])
    return {
        "resolutions": distinct,
        "chosen": place.get(behind_winner),
        "runnersUp": list(runners_up.items()),
        "failures": list(dict.fromkeys(filter(None, failures))),
    }


def _reason(row: Row) -> str | None:
    return None if row["status"] == "ok" else row["reason"] or row["status"]


def _failure(row: Row, image: Row) -> str | None:
    reason = _reason(row)
    return reason and _shareable(reason, image)


def _shareable(reason: str, image: Row) -> str:
    """Reasons quote error messages, and those often quote a path."""
    return without_folders(reason.replace(image["path"], image["image_id"]))
