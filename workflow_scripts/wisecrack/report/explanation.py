"""The prompts and replies behind one caption, found by following each table back to its inputs."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.data.artifacts import read_artifact, read_provenance
from wisecrack.data.manifest import paths_in
from wisecrack.data.picture_names import match_names
from wisecrack.data.store import file_digest
from wisecrack.data.trace import trace_file
from wisecrack.errors import WisecrackError
from wisecrack.report.terminal import plain
from wisecrack.validation import hint

Record = dict[str, Any]
# What the replies to one request have in common.
REQUEST = ("step", "model", "picture_shown", "prompt", "opening", "sampling", "beta", "seed", "attempt")
REPLY = ("reply", "cut_off", "refused", "score")


def explain(folders: Sequence[Path], image: str, method: str | None, captioner: str) -> Record:
    """From the latest table of captions, in any of these results, that has the picture."""
    found = []
    for folder in folders:
        with suppress(WisecrackError):  # a damaged run of other pictures is no reason to stop
            found += [(folder, picture)] if (picture := _picture(folder, image)) else []
    if not found:
        raise WisecrackError(f"no run has captioned {image}; give its file, or its name as a run printed it")
    tables = [(folder, picture, *each) for folder, picture in found for each in _caption_tables(folder)]
    # With no method named, that is whatever was handed over, or else the captioner.
    wanted = [
        each for each in tables if each[2] == (method or captioner) or (not method and "screened" in each[3])
    ]
    if not wanted:
        made = sorted({each[2] for each in tables})
        advice = (
            f"give --method one of {', '.join(made)}" + ", or run it again" if made else "make some first"
        )
        raise WisecrackError(
            f"{method or captioner} has no captions of {image}; {advice}{hint(method or '', made)}"
        )
    folder, picture, method, table = max(wanted, key=lambda each: _recency(each[0], each[3]))

    rows = read_artifact(folder / f"{table}.parquet").filter(image_id=picture["image_id"])
    if rows.is_empty():
        raise WisecrackError(
            f"{image} is in the {picture['split']} split, and only test pictures are captioned"
        )
    traces = (
        trace_file(folder, name) for name in dict.fromkeys(_lineage(folder, table, picture["image_id"]))
    )
    steps = [step for path in traces if path.is_file() for step in _requests(path, picture["sha256"])]
    outcome = rows.select("caption", "status", "reason").row(0, named=True)
    return {"image": picture["image_id"], "method": method, **outcome, "steps": steps}


def print_explanation(explanation: Record) -> None:
    for (name, model), steps in itertools.groupby(
        explanation["steps"], lambda step: (step["step"], step["model"])
    ):
        print(plain(f"== {name}: {model}"))
        before: Record = {}
        for step in steps:
            asked = {key: step[key] for key in REQUEST if key != "opening"}
            _print_request(step, with_prompt=asked != before)
            before = asked
    said = explanation["caption"] or f"failed: {explanation['reason']}"
    print(plain(f"{explanation['image']} ({explanation['method']}): {said}"))


def _print_request(step: Record, with_prompt: bool) -> None:
    if with_prompt and step["prompt"] is not None:
        facts = {
            **(step["sampling"] or {}),
            "seed": step["seed"],
            "beta": step["beta"] or None,
            "attempt": step["attempt"],
        }
        shown = "with the picture" if step["picture_shown"] else "without the picture"
        print(
            plain(
                ", ".join([shown, *(f"{name} {value}" for name, value in facts.items() if value is not None)])
            )
        )
        _print_block("prompt", step["prompt"])
    if step["opening"]:
        _print_block("opening", step["opening"])
    for reply in step["replies"]:
        flags = "".join(f" [{flag.replace('_', ' ')}]" for flag in ("cut_off", "refused") if reply[flag])
        _print_block("reply" if reply["score"] is None else f"{reply['score']:.3f}", reply["reply"] + flags)
    print()


def _print_block(label: str, text: str) -> None:
    for place, line in enumerate(text.splitlines() or [""]):
        print(f"{'' if place else label:>9} | {plain(line)}")


def _picture(folder: Path, image: str) -> Record | None:
    """A file is known by its content, so one that has been replaced is not taken for the old one."""
    for listed in (folder / "images.parquet", folder / "sarcasm/images.parquet"):
        if listed.is_file():
            images = read_artifact(listed)
            named = pl.col("image_id").is_in(list(match_names([image], paths_in(images)).values()))
            own = images.filter(
                pl.col("sha256") == file_digest(Path(image)) if Path(image).is_file() else named
            )
            if not own.is_empty():
                return own.sort(named, descending=True).row(0, named=True)
    return None


def _caption_tables(folder: Path) -> Iterator[tuple[str, str]]:
    """Each with its method."""
    for paper in ("", "sarcasm/"):
        for path in folder.glob(f"{paper}captions/*.parquet"):
            yield path.stem, f"{paper}captions/{path.stem}"
        screened = folder / f"{paper}screened.parquet"
        if screened.is_file() and (made := read_provenance(screened)) and "method" in made.settings:
            yield made.settings["method"], f"{paper}screened"


def _lineage(folder: Path, table: str, image_id: str) -> Iterator[str]:
    """The tables that hold the picture and led to this one, earliest first."""
    path = folder / f"{table}.parquet"
    provenance = read_provenance(path)
    if provenance is None or not provenance.inputs:
        raise WisecrackError(
            f"{path} has no record of its prompts; make it again, which the cache makes quick"
        )
    for name, digest in provenance.inputs.items():
        if _is_step(folder, name, image_id):
            if file_digest(folder / f"{name}.parquet") != digest:
                raise WisecrackError(
                    f"{path} is older than {name}.parquet, which it was made from; make it again"
                )
            yield from _lineage(folder, name, image_id)
    yield table


def _is_step(folder: Path, table: str, image_id: str) -> bool:
    """Not a list of the pictures or of their references, which asks no model."""
    path = folder / f"{table}.parquet"
    columns = pl.read_parquet_schema(path) if path.is_file() else {}
    return "status" in columns and "path" not in columns and image_id in read_artifact(path)["image_id"]


def _requests(trace: Path, sha256: str) -> list[Record]:
    exchanges = read_artifact(trace).filter(sha256=sha256).unique(maintain_order=True)
    return exchanges.group_by(REQUEST, maintain_order=True).agg(replies=pl.struct(REPLY)).to_dicts()


def _recency(folder: Path, table: str) -> tuple[int, int]:
    """A run that found its tables current rewrote none, but Snakemake logs every run."""
    written = (folder / f"{table}.parquet").stat().st_mtime_ns
    return max(
        [written, *(log.stat().st_mtime_ns for log in folder.parent.glob(".snakemake/log/*"))]
    ), written
