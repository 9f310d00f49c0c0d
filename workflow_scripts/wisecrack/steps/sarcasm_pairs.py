import logging

import polars as pl

from wisecrack.data.manifest import build_manifest, paths_in
from wisecrack.data.picture_tables import read_references
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(job: Job, source: PictureSource, table: Tracked | None) -> None:
    """With no `table`, the pairs are a data set's. A picture with no split is trained on."""
    if table:
        pictures = source.find()
        pairs, warnings = read_references(table.path, pictures)
    else:
        pairs, warnings = job.read("dataset"), []
        pictures = paths_in(pairs)
    paired = {image_id: pictures[image_id] for image_id in pairs["image_id"]}
    images, disputes = build_manifest(paired, pairs, 1, 0, job.cache)
    for warning in warnings + disputes:
        log.warning(warning)

    is_held_out = pl.col("pixels").is_in(job.read("held_out")["pixels"].drop_nulls().to_list())
    job.write(
        images.with_columns(split=pl.when(is_held_out).then(pl.lit("test")).otherwise("split")), "images"
    )
    job.write(pairs)
