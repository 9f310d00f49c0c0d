from wisecrack.data.artifacts import read_artifact
from wisecrack.data.sources import Tracked
from wisecrack.models.embeddings import Embedder
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import is_ok, table_of
from wisecrack.ranking.choice import FACTORS
from wisecrack.ranking.crowd.ranker import Ranker
from wisecrack.ranking.phrases import StockPhrases
from wisecrack.ranking.pool import Judges, gather, rank
from wisecrack.safety.places import first_of, placed
from wisecrack.steps.askers import local_model
from wisecrack.steps.job import Job, models_of
from wisecrack.steps.screens import ScreenChoice, rater, with_steps


def run(
    job: Job,
    members: list[str],
    shipped: Tracked | None,
    phrases: Tracked | None,
    encoder: str,
    grounding: str,
    fluency: str,
    fluency_prompt: Prompt,
    weights: dict[str, float],
    screen: ScreenChoice,
    seed: int,
) -> None:
    files = dict(zip(members, job.files("members"), strict=True))
    for name, path in files.items():
        job.models |= {
            f"{role} {name}" if role == "writer" else role: model for role, model in models_of(path).items()
        }
    ranker = shipped.path if shipped else job.inputs["ranker"]
    judges = Judges(
        Ranker(ranker, job.checkpoint("ranker", encoder), job.cache).score,
        Embedder(job.checkpoint("grounding", grounding), job.cache),
        local_model(job, "fluency", fluency),
        fluency_prompt.render({}),
        StockPhrases(read_artifact(phrases.path) if phrases else job.read("phrases")),
    )
    pictures = with_steps(job, gather({name: read_artifact(path) for name, path in files.items()}))
    rows = rank(pictures.to_dicts(), judges, weights)

    job.write(
        table_of(placed(rows, first_of, rater(job, screen, seed), 1), ["caption", "resolution", "source"])
    )
    candidates = [row for row in rows if not is_ok(row)] + [
        {**row, **candidate, "index": index}
        for row in filter(is_ok, rows)
        for index, candidate in enumerate([*row["candidates"], *row["dropped"]])
    ]
    job.write(
        table_of(candidates, ["index", "source", "resolution", "caption", "flaw", *FACTORS, "score"]),
        "candidates",
    )
