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
        "pixels": pl.String,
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
    hashes = _shared_hashes(probes)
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


def without_copies(images: pl.DataFrame) -> pl.DataFrame:
    """The first by id of each set of usable pictures with the same pixels."""
    likeness = "pixels" if "pixels" in images.columns else "sha256"  # Older manifests have only the latter.
    return images.sort("image_id").unique(likeness, keep="first", maintain_order=True)


def with_picture_hashes(captions: pl.DataFrame, images: pl.DataFrame) -> pl.DataFrame:
    """Record which picture each row is about, since another may take its name."""
    hashes = images.select("image_id", "sha256")
    return captions.drop("sha256", strict=False).join(hashes, "image_id", "left", maintain_order="left")


def _shared_hashes(probes: dict[str, Probe]) -> dict[str, str]:
    """For each usable picture, the hash of one file among all that have its pixels."""
    usable = {name: (probe.pixels, probe.sha256) for name, probe in probes.items() if probe.pixels}
    # Chosen by the last digits: the first ones decide the split, so the least hash would favour train.
    ranked = sorted(usable.values(), key=lambda hashes: str(hashes[1])[::-1])
    chosen = {pixels: str(sha256) for pixels, sha256 in ranked}
    return {image_id: chosen[pixels] for image_id, (pixels, _) in usable.items()}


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
