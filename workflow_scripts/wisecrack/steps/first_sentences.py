import logging

import polars as pl

from wisecrack.data.picture_tables import read_references
from wisecrack.data.sources import Tracked
from wisecrack.prompting.prompts import Prompt
from wisecrack.sarcasm.first_sentences import first_sentences
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job
from wisecrack.steps.lexicon_input import lexicon_of

log = logging.getLogger(__name__)


def run(job: Job, prompt: Prompt, sentiments: Tracked | None, seed: int) -> None:
    given = pl.DataFrame(schema={"image_id": pl.String, "sentiment": pl.String})
    if sentiments:
        captions, warnings = read_references(sentiments.path, job.paths())
        for warning in warnings:
            log.warning(warning)
        best = captions.drop_nulls("caption").sort(
            "score", descending=True, nulls_last=True, maintain_order=True
        )
        given = best.unique("image_id", keep="first").select("image_id", sentiment="caption")
    pictures = job.pictures_to_caption().join(given, "image_id", "left", maintain_order="left")
    job.write(first_sentences(pictures, asker(job, "teacher", seed), prompt, lexicon_of(job)))
