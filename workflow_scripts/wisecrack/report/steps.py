"""The steps that make pages, figures and tables of costs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import polars as pl

from wisecrack.data.job import Job, models_of, names_in_role
from wisecrack.humor.penalty import word_weights
from wisecrack.models.hosted.estimate import PlannedCalls, estimate
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import IS_OK, step_columns
from wisecrack.report.costs import write_costs, write_spending
from wisecrack.report.gallery import MethodResults, top_words, write_gallery
from wisecrack.report.gallery_records import shown_texts
from wisecrack.safety.screening import NONE_PASSED
from wisecrack.safety.shown import Shown, unfit

HUMOR_COLUMNS = ("description", "incongruity", "resolution")
SARCASM_SCENE = ("sentiment", "consequence")


@dataclass(frozen=True)
class ShownMethod:
    """A method, and which of the job's `tables` hold its steps."""

    name: str
    title: str
    penalised: bool = False
    scene: str | None = None
    items: str | None = None
    candidates: str | None = None
    item_steps: tuple[str, ...] = ()


def gallery(
    job: Job, methods: list[ShownMethod], sarcastic: bool, screen_prompt: Prompt | None, seed: int
) -> None:
    """The scores are of unscreened captions, so the page holds them all, and hides those that are unfit."""
    results = []
    for method in methods:
        path = job.by_name("captions")[method.name]
        captions = job.read("captions", f"{'sarcasm/' * sarcastic}captions/{method.name}")
        candidates, items = (
            job.read("tables", name) if name else None for name in (method.candidates, method.items)
        )
        model = names_in_role(models_of(path), "writer")
        results.append(_results(method, model, captions, candidates, _scene(job, method, sarcastic), items))
    scores = job.read("scores").rename({"total_length": "mean_words"}, strict=False)
    hidden = unfit(job, _texts_of_page(job, results), screen_prompt, seed)
    _write_page(job, results, scores, sarcastic, hidden)


def captioned(
    job: Job, method: ShownMethod, places: int, sarcastic: bool, screen_prompt: Prompt | None, seed: int
) -> None:
    """No text that the screen held back reaches these files."""
    screened, scene = job.read("screened"), _scene(job, method, sarcastic)
    screened = screened.rename({"resolution": "keywords"}) if sarcastic else screened
    if scene is not None:
        # What a picture was taken to show may be the very reason that none of its captions passed.
        is_shown = ~pl.col("image_id").is_in(screened.filter(reason=NONE_PASSED)["image_id"].to_list())
        scene = scene.with_columns(pl.when(is_shown).then(pl.col(step_columns(scene))))
    # The captions have passed already.
    item_steps = tuple(name for name in step_columns(screened) if name != "caption")
    steps_only = _results(
        replace(method, item_steps=item_steps), "", screened.drop("caption"), None, scene, None
    )
    held_back = unfit(job, _texts_of_page(job, [steps_only]), screen_prompt, seed)
    screened = _without(held_back, screened, item_steps)
    table = captions = screened.unique("image_id", keep="first", maintain_order=True)
    if scene is not None:
        scene = _without(held_back, scene, step_columns(scene))
        table = captions.drop(step_columns(scene), strict=False).join(
            scene.select("image_id", *step_columns(scene)), "image_id", maintain_order="left"
        )

    steps = dict.fromkeys(["caption", *(SARCASM_SCENE if sarcastic else HUMOR_COLUMNS), *step_columns(table)])
    absent = {name: pl.lit(None, pl.String) for name in steps if name not in table.columns}
    table = table.with_columns(**absent).select("image_id", *steps, "status", "reason")
    for place in range(2, places + 1):
        others = screened.filter(place=place).select("image_id", pl.col("caption").alias(f"caption_{place}"))
        table = table.join(others, "image_id", "left", maintain_order="left")
    job.write_twins(table)

    model = names_in_role(job.models, "writer")
    results = [_results(method, model, captions, screened, scene, None)]
    # What is left to hide is penalty words, which the page then leaves out.
    _write_page(job, results, None, sarcastic, held_back & _penalty_words(job).keys())


def figure(job: Job, search: str, varied: list[str]) -> None:
    from wisecrack.report.search_plot import write_search_plot  # matplotlib is slow to import

    write_search_plot(job.read("sweeps").filter(search=search), varied, job.outputs["plot"])


def cost(job: Job) -> None:
    write_spending(job.cache, job.outputs["csv"])


def cost_estimate(job: Job, planned: list[PlannedCalls], resolution_pictures: int | None) -> None:
    pictures = job.read("images").filter(IS_OK).unique("sha256")
    counts = {split: pictures.filter(split=split).height for split in ("train", "dev", "test")}
    counts["train"] = min(counts["train"], resolution_pictures or counts["train"])
    rows = []
    for calls in planned:
        usage = estimate(
            calls.server,
            requests=calls.per_picture * sum(counts[split] for split in calls.splits),
            prompt_characters=calls.prompt_characters,
            max_tokens=calls.max_tokens,
            with_picture=True,
        )
        rows.append({"step": calls.step, "model": calls.model} | vars(usage))
    write_costs(rows, job.outputs["csv"])


def _scene(job: Job, method: ShownMethod, sarcastic: bool) -> pl.DataFrame | None:
    scene = job.read("tables", method.scene) if method.scene else None
    return scene.drop("first_sentence") if sarcastic and scene is not None else scene


def _results(
    method: ShownMethod,
    model: str,
    captions: pl.DataFrame,
    candidates: pl.DataFrame | None,
    scene: pl.DataFrame | None,
    items: pl.DataFrame | None,
) -> MethodResults:
    return MethodResults(
        method.name,
        method.title,
        model,
        captions,
        candidates,
        scene,
        items,
        method.item_steps,
        method.penalised,
    )


def _without(texts: Collection[str], table: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    own = (pl.col(name) for name in columns if table.schema[name] == pl.String)
    return table.with_columns(pl.when(~column.is_in(list(texts))).then(column) for column in own)


def _penalty_words(job: Job) -> dict[str, float]:
    return word_weights(job.read("penalty")) if job.has("penalty") else {}


def _texts_of_page(job: Job, methods: Sequence[MethodResults]) -> list[Shown]:
    images = job.pictures_to_caption().filter(IS_OK)
    texts = [text for method in methods for text in shown_texts(images, method)]
    return [*texts, *map(Shown, top_words(_penalty_words(job)))]


def _write_page(
    job: Job, methods: list[MethodResults], scores: pl.DataFrame | None, sarcastic: bool, hidden: set[str]
) -> None:
    write_gallery(
        job.outputs["page"],
        images=job.pictures_to_caption(),
        methods=methods,
        table=scores,
        differences=job.read("differences") if job.has("differences") else None,
        penalty_words=_penalty_words(job),
        cache=job.cache,
        correctable=not sarcastic,
        hidden=hidden,
    )
