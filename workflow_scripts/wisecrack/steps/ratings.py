import logging

from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.datasets.ratings import fetch_ratings
from wisecrack.datasets.settings import Sources
from wisecrack.ranking.crowd.ratings import ranked, read_ratings, with_hashes
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(job: Job, table: Tracked | None, pictures: PictureSource, sources: Sources) -> None:
    """With no `table`, the public ratings, which bring their own pictures."""
    rows, unmatched = (
        read_ratings(table.path, pictures.find()) if table else (ranked(fetch_ratings(sources)), [])
    )
    ratings, unusable = with_hashes(rows, job.cache)
    for warning in (*unmatched, *unusable):
        log.warning(warning)
    job.write(ratings)
