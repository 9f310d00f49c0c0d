import logging
from pathlib import Path

from wisecrack.data.manifest import build_manifest
from wisecrack.data.sources import PictureSource
from wisecrack.progress import progress_bar
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(job: Job, source: PictureSource | None, train: float, dev: float) -> None:
    """With no `source`, the pictures are those of the data sets, which the references list."""
    given_splits = job.read("references") if "references" in job.inputs else None
    if source:
        pictures = source.find()
    else:
        listed = job.read("references").select("image_id", "path").unique()
        pictures = {image_id: Path(path) for image_id, path in listed.iter_rows()}
    with progress_bar(len(pictures)) as bar:
        manifest, warnings = build_manifest(pictures, given_splits, train, dev, job.cache, bar.update)
    for warning in warnings:
        log.warning(warning)
    job.write(manifest)
