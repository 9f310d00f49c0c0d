import logging

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.prompting.rows import IS_OK
from wisecrack.ranking.phrases import FEWEST_PICTURES, learn_phrases
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(job: Job) -> None:
    job.inherit(job.files("candidates")[0])
    written = pl.concat(
        read_artifact(path).filter(IS_OK).select("image_id", "caption") for path in job.files("candidates")
    )
    distinct = job.with_pictures(written).unique(["sha256", "caption"])
    phrases = learn_phrases(distinct["caption"].to_list(), distinct["sha256"].to_list())
    if phrases.is_empty():
        log.warning("no phrase recurs for %d training pictures, so none is avoided", FEWEST_PICTURES)
    job.write(phrases)
