from wisecrack.data.artifacts import read_artifact
from wisecrack.data.store import Store
from wisecrack.humor.penalty import word_weights
from wisecrack.report.gallery import MethodResults, write_gallery
from wisecrack.steps.job import Job, models_of

Shown = tuple[str, str, bool]  # a method's name, its title, and whether it is penalised


def run(job: Job, methods: list[Shown]) -> None:
    write_gallery(
        job.outputs["page"],
        images=job.test_pictures(),
        descriptions=job.read("descriptions") if "descriptions" in job.inputs else None,
        methods=[_results(job, *method) for method in methods],
        table=job.read("scores") if "scores" in job.inputs else None,
        penalty_words=word_weights(job.read("penalty")) if "penalty" in job.inputs else {},
        cache=Store(job.cache, "previews").folder,
    )


def _results(job: Job, name: str, title: str, penalised: bool) -> MethodResults:
    captions = job.by_name("captions")[name]
    candidates, resolutions = (job.by_name(step).get(name) for step in ("candidates", "resolutions"))
    return MethodResults(
        name=name,
        label=title,
        model=str(models_of(captions).get("writer", "")),
        captions=read_artifact(captions),
        candidates=read_artifact(candidates) if candidates else None,
        resolutions=read_artifact(resolutions) if resolutions else None,
        biased=penalised,
    )
