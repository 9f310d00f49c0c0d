"""The table of a run's pictures: what each one is, whether it can be used, and its split."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import polars as pl

from wisecrack.data.folders import printable
from wisecrack.data.probes import Probe, probe_all
from wisecrack.errors import WisecrackError

_SCHEMA = pl.Schema(
    {
        "image_id": pl.String,
        "path": pl.String,
        "sha256": pl.String,
        "width": pl.Int64,
        "height": pl.Int64,
        "split": pl.String,
        "status": pl.String,
        "reason": pl.String,
    }
)
# A picture that anyone meant to hold out must not be trained on.
_PRECEDENCE = ("test", "dev", "train")
_EXAMPLES = 3


def build_manifest(
    pictures: dict[str, Path],
    given_splits: pl.DataFrame | None,
    train: float,
    dev: float,
    cache: Path,
    on_progress: Callable[[], object] = lambda: None,
) -> tuple[pl.DataFrame, list[str]]:
    """One row for each picture, sorted by id, and any warnings. A failed row has a reason and no split.

    `train` and `dev` are the shares of the pictures that `given_splits` does not place; the rest is test.
    """
    paths = {image_id: path.absolute() for image_id, path in sorted(pictures.items())}
    by_path = probe_all(paths.values(), cache, on_progress)
    probes = {image_id: by_path[path] for image_id, path in paths.items()}
    hashes = {
        image_id: probe.sha256 for image_id, probe in probes.items() if probe.sha256 and not probe.reason
    }
    if not hashes:
        raise _nothing_usable(probes)

    given, warnings = _given_by_hash(given_splits, hashes)
    splits = {
        image_id: given.get(sha256) or _split_by_hash(sha256, train, dev)
        for image_id, sha256 in hashes.items()
    }
    rows = [
        {
            **vars(probe),
            "image_id": image_id,
            "path": printable(paths[image_id]),
            "split": splits.get(image_id),
            "status": "failed" if probe.reason else "ok",
        }
        for image_id, probe in probes.items()
    ]
    return pl.DataFrame(rows, schema=_SCHEMA), warnings


def paths_in(table: pl.DataFrame) -> dict[str, Path]:
    """The files that a table lists, by their pictures' ids."""
    return {image_id: Path(path) for image_id, path in table.select("image_id", "path").iter_rows()}


def _nothing_usable(probes: dict[str, Probe]) -> WisecrackError:
    first = next((f"; {image_id!r}: {probe.reason}" for image_id, probe in probes.items()), "")
    return WisecrackError(f"no usable picture among {len(probes)} file(s){first}")


def _split_by_hash(sha256: str, train: float, dev: float) -> str:
    place = int(sha256[:12], 16) / 16**12
    return "train" if place < train else "dev" if place < train + dev else "test"


def _given_by_hash(table: pl.DataFrame | None, hashes: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """The split that the table gives each content, which holds for all its copies."""
    if table is None:
        return {}, []
    claims: defaultdict[str, set[str]] = defaultdict(set)
    for image_id, split in table.select("image_id", "split").drop_nulls().unique().iter_rows():
        if image_id in hashes:
            claims[hashes[image_id]].add(split)
    given = {sha256: min(splits, key=_PRECEDENCE.index) for sha256, splits in claims.items()}

    disputed = [image_id for image_id, sha256 in hashes.items() if len(claims.get(sha256, ())) > 1]
    if not disputed:
        return given, []
    examples = ", ".join(f"{image_id!r} ({given[hashes[image_id]]})" for image_id in disputed[:_EXAMPLES])
    return given, [
        f"the table puts {len(disputed)} picture(s), or copies of them, in more than one split; "
        f"test wins over dev, and dev over train: {examples}"
    ]
