from collections.abc import Sequence

import polars as pl

from wisecrack.humor.ircot import choose
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, table_of, with_candidates
from wisecrack.safety.places import first_of, placed, unplaced_that_pass
from wisecrack.sarcasm.ranking import ranked
from wisecrack.sarcasm.story import with_resolution
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job
from wisecrack.steps.screens import ScreenChoice, rater, with_steps


def run(
    job: Job,
    screen: ScreenChoice,
    selection: Prompt | None,
    weights: dict[str, float] | None,
    places: int,
    seed: int,
) -> None:
    """The candidates are chosen among by IRCoT's `selection`, by EGRM's `weights`, or else in their order."""
    candidates = job.read("candidates")
    if weights:
        candidates = with_resolution(ranked(candidates, weights))
    if "flaw" in candidates.columns:
        candidates = candidates.filter(pl.col("flaw").is_null())
    pictures = with_steps(job, with_candidates(candidates, "caption", "resolution"))

    def by_selection(rows: Sequence[Row]) -> list[int | None]:
        assert selection
        captions = [{**row, "captions": [each["caption"] for each in row["candidates"]]} for row in rows]
        chosen = {row["image_id"]: row.get("index") for row in choose(captions, teacher, selection)}
        return [chosen[row["image_id"]] for row in rows]

    if selection:
        teacher = asker(job, "teacher", seed)
    rows, rate = pictures.to_dicts(), rater(job, screen, seed)
    results = placed(rows, by_selection if selection else first_of, rate, places)
    if not screen.prompt:  # the teacher would cost a request for each runner-up
        results += unplaced_that_pass(rows, results, rate)
    job.write(table_of(results, ["place", "caption", "resolution"]))
