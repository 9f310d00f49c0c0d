import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.humor.penalty import word_weights
from wisecrack.report.gallery import WORDING, MethodResults, write_gallery
from wisecrack.sarcasm import story
from wisecrack.steps.job import Job, models_of, writers_of

Shown = tuple[str, str, bool]  # a method's name, its title, and whether it is penalised


def run(job: Job, methods: list[Shown], candidates: dict[str, str]) -> None:
    """`candidates` names each method's table of them, which several may share."""
    is_sarcasm = job.has("consequences")
    scores = job.read("scores")
    write_gallery(
        job.outputs["page"],
        images=job.pictures_to_caption(),
        descriptions=scenes_of(job),
        methods=[_results(job, method, candidates.get(method[0])) for method in methods],
        table=scores.rename({"total_length": "mean_words"}, strict=False),
        penalty_words=word_weights(job.read("penalty")) if job.has("penalty") else {},
        cache=job.cache,
        wording=story.WORDING if is_sarcasm else WORDING,
    )


def scenes_of(job: Job) -> pl.DataFrame | None:
    if job.has("consequences"):
        return story.as_scenes(job.read("consequences"))
    return job.read("descriptions") if job.has("descriptions") else None


def _results(job: Job, method: Shown, candidates: str | None) -> MethodResults:
    def table(step: str, name: str | None) -> pl.DataFrame | None:
        path = job.by_name(step).get(name or "")
        found = read_artifact(path) if path else None
        return found if found is None or "resolution" in found.columns else story.with_resolution(found)

    name, title, penalised = method
    captions = table("captions", name)
    assert captions is not None
    model = "; ".join(map(str, writers_of(models_of(job.by_name("captions")[name]))))
    return MethodResults(
        name, title, model, captions, table("candidates", candidates), table("resolutions", name), penalised
    )
