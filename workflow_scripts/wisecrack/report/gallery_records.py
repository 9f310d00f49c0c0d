"""What the gallery's script is told about each picture. Nothing else of a run reaches the cards."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.data.store import digest
from wisecrack.errors import PictureError
from wisecrack.prompting.rows import step_columns
from wisecrack.report.gallery_previews import previews
from wisecrack.safety.shown import Shown

Row = dict[str, Any]

# The folders of an absolute path, POSIX or Windows. A folder's name may hold a few spaces.
_FOLDERS = re.compile(r"""(?<![^\s'"(\[=])(?:[A-Za-z]:)?[/\\]+(?:[^\s/\\]+(?: [^\s/\\]+){0,4}[/\\]+)+""")


@dataclass(frozen=True)
class MethodResults:
    """One method's artifacts. Every table has `image_id`, `status` and `reason`."""

    name: str
    label: str
    model: str
    captions: pl.DataFrame  # a row a picture: its caption, and the item behind that
    candidates: pl.DataFrame | None = None  # the same for each candidate
    scene: pl.DataFrame | None = None  # a row a picture, and a column for each step that was asked once
    items: pl.DataFrame | None = None  # with those that got no candidate
    item_steps: Sequence[str] = ()  # the columns of an item
    biased: bool = False  # whether the penalty was applied, by bias or by training


def without_folders(text: str) -> str:
    """Cut each absolute path in a message down to its last part."""
    return _FOLDERS.sub("", text)


def shown_texts(images: pl.DataFrame, method: MethodResults) -> Iterator[Shown]:
    """Every caption and step that a page of these pictures holds of the method."""
    steps = ["caption", *method.item_steps]
    scene = [] if method.scene is None else step_columns(method.scene)
    for table, names, is_minor in [
        (method.captions, steps, False),
        (method.scene, scene, False),
        (method.items, steps, True),
        (method.candidates, steps, True),
    ]:
        if table is not None:
            for row in table.join(images, "image_id", "semi", maintain_order="left").iter_rows(named=True):
                texts = filter(None, (_text(row, name) for name in names))
                yield from (Shown(text, row["image_id"], is_minor) for text in texts)


def picture_records(
    images: pl.DataFrame, methods: Sequence[MethodResults], cache: Path, hidden: Collection[str]
) -> tuple[list[Row], list[list[Row]]]:
    """For each picture: what its card needs, and each method's chain, which is read only on demand."""
    readable = images.filter(pl.col("status") == "ok")
    preview_of = previews(dict(readable.select("sha256", "path").iter_rows()), cache, count=readable.height)
    tables = [
        [_by_picture(table) for table in (method.captions, method.scene, method.items, method.candidates)]
        for method in methods
    ]

    pictures, chains = [], []
    for image in images.iter_rows(named=True):
        name = image["image_id"]
        own = [[rows[name] for rows in each] for each in tables]
        chains.append(
            [_chain(method, image, hidden, *rows) for method, rows in zip(methods, own, strict=True)]
        )
        scene = (step["text"] for chain in chains[-1] for step in chain["scene"])
        chosen = [next(iter(captions), None) for captions, *_ in own]
        preview = preview_of[image["sha256"]] if image["status"] == "ok" else None
        problem = str(preview) if isinstance(preview, PictureError) else _reason(image)
        pictures.append(
            {
                "name": name,
                # Edits are kept under this, so they outlive a rerun and pass to no other picture.
                "key": digest([name, image.get("sha256")])[:16],
                "preview": preview if isinstance(preview, str) else None,
                "failure": problem and _shareable(problem, image),
                "alt": next((text for text in scene if text not in hidden), None),
                "captions": [
                    row and {"text": row["caption"], "failure": _failure(row, image)} for row in chosen
                ],
                "hidden": [row["caption"] for row in chosen if row and row["caption"] in hidden],
            }
        )
    return pictures, chains


def _by_picture(table: pl.DataFrame | None) -> defaultdict[str, list[Row]]:
    rows = defaultdict(list)
    if table is not None:
        ordered = table.sort("index", maintain_order=True) if "index" in table.columns else table
        for row in ordered.iter_rows(named=True):
            rows[row["image_id"]].append(row)
    return rows


def _chain(
    method: MethodResults,
    image: Row,
    hidden: Collection[str],
    chosen: list[Row],
    scene: list[Row],
    items: list[Row],
    candidates: list[Row],
) -> Row:
    winner = chosen[0] if chosen else {}
    lists: list[Row] = []
    for name in method.item_steps:
        if texts := [
            *dict.fromkeys(filter(None, (_text(row, name) for row in (*items, *candidates, winner))))
        ]:
            lists.append({"name": name, "texts": texts, "chosen": _text(winner, name)})

    # A runner-up points at its item by that one's place in the last list.
    places = {text: index for index, text in enumerate(lists[-1]["texts"])} if lists else {}
    runners_up: dict[str, int | None] = {}
    for row in candidates:
        if row["caption"] and row["caption"] != winner.get("caption"):
            runners_up.setdefault(
                row["caption"], places.get(_text(row, lists[-1]["name"])) if lists else None
            )

    names = [] if method.scene is None else step_columns(method.scene)
    is_pool = bool(candidates) and "source" in candidates[0] and "source" not in (*names, *method.item_steps)
    failures = (_failure(row, image) for row in (*scene, *items, *candidates))
    steps = [{"name": name, "text": row[name]} for row in scene for name in names if row[name]]
    shown = [
        *(step["text"] for step in steps),
        *(text for each in lists for text in each["texts"]),
        *runners_up,
    ]
    return {
        "scene": steps,
        "sceneSteps": names,
        "corrected": any(row.get("corrected") for row in scene),
        "lists": lists,
        "runnersUp": list(runners_up.items()),
        "sources": [(row["caption"], row["source"]) for row in candidates if is_pool and row["caption"]],
        "failures": list(dict.fromkeys(filter(None, failures))),
        "hidden": [text for text in shown if text in hidden],
    }


def _text(row: Row, name: str) -> str | None:
    value = row.get(name)
    return ", ".join(value) if isinstance(value, list) else value


def _reason(row: Row) -> str | None:
    return None if row["status"] == "ok" else row["reason"] or row["status"]


def _failure(row: Row, image: Row) -> str | None:
    reason = _reason(row)
    return reason and _shareable(reason, image)


def _shareable(reason: str, image: Row) -> str:
    """Reasons quote error messages, and those often quote a path."""
    return without_folders(reason.replace(image["path"], image["image_id"]))
