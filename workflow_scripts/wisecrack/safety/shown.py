"""Which of the texts that a page would show are not fit to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from wisecrack.data.job import Job
from wisecrack.models.access import checkpoint_of
from wisecrack.prompting.asking import asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.safety.ratings import rate
from wisecrack.safety.screen import Screen


@dataclass(frozen=True)
class Shown:
    text: str
    image_id: str | None = None
    is_minor: bool = False  # one of many, such as a runner-up


def unfit(job: Job, texts: Sequence[Shown], prompt: Prompt | None, seed: int) -> set[str]:
    """By the job's `screen`, which is asked the `prompt` or else is a classifier. With none, all are fit.

    A model that is asked costs a request for each text. So it is not asked about the minor ones, which
    count as unfit, nor about those that belong to no picture.
    """
    if not job.has("screen"):
        return set()
    if not prompt:
        distinct = list(dict.fromkeys(each.text for each in texts))
        ratings = Screen(checkpoint_of(job, "screen"), job.cache).rate(distinct)
        return {text for text, rating in zip(distinct, ratings, strict=True) if not rating.passes}
    pictures = {row["image_id"]: row for row in job.read("images").iter_rows(named=True)}
    asked = dict.fromkeys((each.image_id, each.text) for each in texts if each.image_id and not each.is_minor)
    rows = [{**pictures[image_id], "caption": text} for image_id, text in asked]
    verdicts = rate(rows, asker(job, "screen", "screen", seed), prompt, with_steps=False)
    failed = {
        row["caption"] for row, given in zip(rows, verdicts, strict=True) if not (given and given.passes)
    }
    return failed | ({each.text for each in texts if each.is_minor} - {text for _, text in asked})
