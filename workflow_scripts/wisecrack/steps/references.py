import logging

from wisecrack.data.picture_tables import read_references
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.errors import WisecrackError
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(job: Job, source: PictureSource, table: Tracked | None) -> None:
    if table is None:
        raise WisecrackError("this target needs reference captions; name a table with --config captions=FILE")
    references, warnings = read_references(table.path, source.find())
    for warning in warnings:
        log.warning(warning)
    job.write(references)
