"""The steps that make pages, figures and tables of costs."""

from dataclasses import dataclass

import polars as pl

from wisecrack.data.job import Job, models_of, names_in_role
from wisecrack.humor.penalty import word_weights
from wisecrack.models.hosted.estimate import PlannedCalls, estimate
from wisecrack.prompting.rows import IS_OK, step_columns
from wisecrack.report.costs import write_costs, write_spending
from wisecrack.report.gallery import MethodResults, write_gallery
from wisecrack.safety.screening import NONE_PASSED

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


def gallery(job: Job, methods: list[ShownMethod], sarcastic: bool) -> None:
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
    _write_page(job, results, scores, sarcastic)


def captioned(job: Job, method: ShownMethod, places: int, sarcastic: bool) -> None:
    """No caption that the screen held back reaches these files."""
    screened, scene = job.read("screened"), _scene(job, method, sarcastic)
    screened = screened.rename({"resolution": "keywords"}) if sarcastic else screened
    table = captions = screened.unique("image_id", keep="first", maintain_order=True)
    if scene is not None:
        # What a picture was taken to show may be the very reason that none of its captions passed.
        is_shown = ~pl.col("image_id").is_in(captions.filter(reason=NONE_PASSED)["image_id"].to_list())
        scene = scene.with_columns(pl.when(is_shown).then(pl.col(step_columns(scene))))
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
    _write_page(job, [_results(method, model, captions, screened, scene, None)], None, sarcastic)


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


def _write_page(job: Job, methods: list[MethodResults], scores: pl.DataFrame | None, sarcastic: bool) -> None:
    write_gallery(
        job.outputs["page"],
        images=job.pictures_to_caption(),
        methods=methods,
        table=scores,
        penalty_words=word_weights(job.read("penalty")) if job.has("penalty") else {},
        cache=job.cache,
        correctable=not sarcastic,
    )
