from wisecrack.evaluation.searches import SearchPoint, summarise
from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.models.embeddings import Embedder
from wisecrack.steps.comparison import Comparison
from wisecrack.steps.job import Job, models_of


def run(job: Job, points: list[SearchPoint], metric: str, tokenizer: Tokenizer, seed: int) -> None:
    comparison = Comparison(job, "dev")
    contest = comparison.contest(Embedder(job.checkpoint("grounding"), job.cache), tokenizer, seed)
    facts = {
        method: {"model": models_of(path)["writer"].name, **comparison.counts(method)}
        for method, path in comparison.files.items()
    }
    table, by_seed = summarise(points, contest, facts, metric)
    job.write_twins(table)
    job.write_twins(by_seed, "by_seed_")
