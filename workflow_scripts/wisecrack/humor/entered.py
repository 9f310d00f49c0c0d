"""The step of `kind: file`: captions that were written elsewhere, and entered in a table."""

import logging
import posixpath
from collections import Counter
from collections.abc import Collection

import polars as pl

from wisecrack.data.job import Job, warned
from wisecrack.data.picture_tables import read_references
from wisecrack.data.sources import Tracked
from wisecrack.prompting.rows import Row, failed, is_ok, table_of

log = logging.getLogger(__name__)


def file_captions(job: Job, table: Tracked, of_datasets: bool) -> None:
    """A picture's caption is its best-scored one, or its first. All of them are its candidates."""
    paths = job.paths()
    ids = (_by_file_name(paths) if of_datasets else {}) | {image_id: image_id for image_id in paths}
    named = warned(read_references(table.path, {name: paths[image_id] for name, image_id in ids.items()}))
    entered = job.with_pictures(named.with_columns(pl.col("image_id").replace(ids))).drop_nulls("caption")
    if unused := entered.filter(pl.col("split") != "test")["image_id"].n_unique():
        log.warning(
            "%s: %d of its pictures are in the train or dev split, which is not scored; "
            "`splits={train: 0, dev: 0}` tests on all that no table places",
            table.name,
            unused,
        )
    ranked = entered.sort("score", descending=True, nulls_last=True, maintain_order=True)
    # By content, so that copies of a picture share their captions.
    captions = dict(ranked.group_by("sha256").agg(pl.col("caption").unique(maintain_order=True)).iter_rows())

    rows: list[Row] = []
    for row in job.pictures_to_caption().to_dicts():
        if not is_ok(row):
            rows.append(row)
        elif own := captions.get(row["sha256"]):
            rows += [{**row, "index": index, "caption": caption} for index, caption in enumerate(own)]
        else:
            rows.append(failed(row, f"{table.path.name} has no caption for this picture"))
    job.write(table_of(rows, ["index", "resolution", "caption"]), "candidates")
    job.write(table_of([row for row in rows if not row.get("index")], ["caption", "resolution"]))


def _by_file_name(ids: Collection[str]) -> dict[str, str]:
    """Another system knows `contest/508.jpg` as `508.jpg`. That will do, if it can mean no other."""
    meanings = Counter(map(posixpath.basename, ids))
    return {name: image_id for image_id in ids if meanings[name := posixpath.basename(image_id)] == 1}
