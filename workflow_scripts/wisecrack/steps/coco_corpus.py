from pathlib import Path

from wisecrack.data.coco import read_coco_documents
from wisecrack.data.sources import Tracked
from wisecrack.steps.job import Job


def coco_documents(job: Job, source: Tracked | None) -> list[list[str]]:
    """From the user's file, or else from the one that was downloaded."""
    return read_coco_documents(source.path if source else Path(job.read("coco")["path"].item()))
