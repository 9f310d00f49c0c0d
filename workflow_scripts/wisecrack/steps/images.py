import logging

from wisecrack.data.manifest import build_manifest, paths_in
from wisecrack.data.sources import PictureSource
from wisecrack.progress import progress_bar
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(job: Job, source: PictureSource | None, train: float, dev: float) -> None:
    """With no `source`, the pictures are those of the data sets, which the references list."""
    given_splits = job.read("references") if "references" in job.inputs else None
    pictures = source.find() if source else paths_in(job.read("references"))
    with progress_bar(len(pictures)) as bar:
        manifest, warnings = build_manifest(pictures, given_splits, train, dev, job.cache, bar.update)
    for warning in warnings:
        log.warning(warning)
    job.write(manifest)
