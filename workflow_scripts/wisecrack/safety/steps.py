"""The steps that rate captions for offensiveness, and that hold back those which fail."""

from collections.abc import Sequence

import polars as pl

from wisecrack.data.job import Job
from wisecrack.data.sources import Tracked
from wisecrack.models.access import checkpoint_of
from wisecrack.prompting.asking import asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, table_of, with_candidates
from wisecrack.prompting.selection import in_order, select
from wisecrack.prompting.steps import chain_asker, with_scene
from wisecrack.safety.comparison import compare
from wisecrack.safety.places import first_of, placed, unplaced_that_pass
from wisecrack.safety.ratings import rate
from wisecrack.safety.scale import Rating
from wisecrack.safety.screen import Screen, worst
from wisecrack.safety.screening import Choose, Rate


def offensiveness(job: Job, prompt: Prompt, seed: int) -> None:
    captioned, _ = with_scene(job, job.read("captions"))
    job.write(compare(captioned, asker(job, "teacher", "teacher", seed), prompt))


def screen_weights(job: Job, examples: Tracked, seed: int) -> None:
    from safetensors.torch import save

    from wisecrack.safety.training import train

    weights = train(checkpoint_of(job, "encoder"), pl.read_csv(examples.path), seed)
    job.outputs["weights"].write_bytes(save(weights))


def screened(
    job: Job,
    method: str,
    item_steps: list[str],
    selection: Prompt | None,
    sees: bool,
    screen_prompt: Prompt | None,
    places: int,
    seed: int,
) -> None:
    """The candidates are chosen among by the prompt `selection`, or else in their order."""
    write_screened(job, job.read("candidates"), item_steps, screen_prompt, seed, places, selection, sees)


def write_screened(
    job: Job,
    candidates: pl.DataFrame,
    item_steps: Sequence[str],
    screen_prompt: Prompt | None,
    seed: int,
    places: int = 1,
    selection: Prompt | None = None,
    sees: bool = True,
) -> None:
    texts = [*dict.fromkeys(["caption", "resolution", *item_steps])]
    pictures, scene = with_scene(job, with_candidates(candidates, *texts))
    rows, choose = chosen_by(job, pictures.to_dicts(), selection, scene, sees, seed)
    rate = rater(job, screen_prompt, item_steps, seed)
    results = placed(rows, choose, rate, places)
    if not screen_prompt:  # the teacher would cost a request for each runner-up
        results += unplaced_that_pass(rows, results, rate)
        # Into the cache while the model is loaded, so that the step which hands these over loads none.
        rate([dict.fromkeys(texts) | {"caption": row[name]} for row in rows for name in scene if row[name]])
    job.write(table_of(results, ["place", *texts], texts=texts))


def rater(job: Job, prompt: Prompt | None, item_steps: Sequence[str], seed: int) -> Rate:
    """The job's input `screen` is asked the `prompt`, or else is a classifier. With none, all pass."""
    if not job.has("screen"):
        return lambda rows: [Rating(1, "not screened")] * len(rows)
    if prompt:
        teacher = asker(job, "screen", "screen", seed)
        # The steps help a strong model, and distract a small one.
        return lambda rows: rate(rows, teacher, prompt, with_steps=prompt.style == "joint")
    classifier = Screen(checkpoint_of(job, "screen"), job.cache)

    def rate_with_steps(rows: Sequence[Row]) -> list[Rating]:
        """The steps behind a caption are handed over beside it, so they must pass too."""
        by_step = (
            classifier.rate([row[name] or row["caption"] for row in rows])
            for name in ("caption", *item_steps)
        )
        return [worst(ratings) for ratings in zip(*by_step, strict=True)]

    return rate_with_steps


def chosen_by(
    job: Job, rows: Sequence[Row], prompt: Prompt | None, scene: Sequence[str], sees: bool, seed: int
) -> tuple[Sequence[Row], Choose]:
    """A model that scores puts the candidates in order once. One that is asked is asked for each place."""
    if not prompt:
        return rows, first_of
    model = chain_asker(job, "selector", "selector", "selection", seed, sees)
    if prompt.style == "stepwise":
        return in_order(rows, model, prompt, scene), first_of

    def choose(rows: Sequence[Row]) -> list[int | None]:
        chosen = {row["image_id"]: row.get("index") for row in select(rows, model, prompt, scene)}
        return [chosen[row["image_id"]] for row in rows]

    return rows, choose
