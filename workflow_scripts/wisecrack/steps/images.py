import logging

from wisecrack.data.manifest import build_manifest
from wisecrack.data.sources import PictureSource
from wisecrack.progress import progress_bar
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(job: Job, source: PictureSource, train: float, dev: float) -> None:
    pictures = source.find()
    given_splits = job.read("references") if "references" in job.inputs else None
    with progress_bar(len(pictures)) as bar:
        manifest, warnings = build_manifest(pictures, given_splits, train, dev, job.cache, bar.update)
    for warning in warnings:
        log.warning(warning)
    job.write(manifest)
