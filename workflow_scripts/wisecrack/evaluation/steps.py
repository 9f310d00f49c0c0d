"""The steps that score methods and search their settings."""

import json
import logging

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.atomic import replacing
from wisecrack.data.job import Job, in_role, models_of, names_in_role
from wisecrack.data.sources import Tracked
from wisecrack.datasets.steps import coco_documents
from wisecrack.errors import WisecrackError
from wisecrack.evaluation.comparison import Comparison
from wisecrack.evaluation.ngram_counts import count_ngrams
from wisecrack.evaluation.searches import SearchPoint, summarise
from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.models.access import checkpoint_of
from wisecrack.models.embeddings import Embedder

log = logging.getLogger(__name__)


def coco_ngrams(job: Job, source: Tracked | None, tokenizer: Tokenizer) -> None:
    if source and source.built_in:
        job.write(read_artifact(source.path))
    else:
        job.write(count_ngrams(coco_documents(job, source), tokenizer))


def table(
    job: Job,
    labels: list[tuple[str, str | None]],
    left_out: list[str],
    tokenizer: Tokenizer,
    baseline: str | None,
    seed: int,
) -> None:
    if left_out:
        log.warning("with no captions table, these rows are left out: %s", ", ".join(left_out))
    comparison, grounding = Comparison(job), checkpoint_of(job, "grounding")
    scored = comparison.scores(Embedder(grounding, job.cache), tokenizer, seed)
    scores = scored.scores()

    rows = []
    for (method, label), measured in zip(labels, scores.iter_rows(named=True), strict=True):
        models = models_of(comparison.files[method])
        rows.append(
            {
                "method": method,
                "paper_label": label,
                "model": names_in_role(models, "writer") or None,
                "training_samples": sum(writer.training_samples for writer in in_role(models, "writer")),
                **comparison.counts(method),
                **measured,
                "teacher": names_in_role(models, "teacher") or None,
                "grounding_model": grounding.name,
            }
        )
    table = pl.DataFrame(rows, schema_overrides=scores.schema, infer_schema_length=None)
    if job.has("funniness"):
        table = table.join(_headlines(job.read("funniness")), "method", "left", maintain_order="left")
    job.write_twins(table)
    job.write_twins(scored.differences(baseline), "differences_")


def _headlines(funniness: pl.DataFrame) -> pl.DataFrame:
    """Each method's first row, which is against the top ten or else the baseline."""
    return funniness.unique("method", keep="first").select(
        "method", "^win_rate.*$", "chosen_by_judge", "judge", "judge_accuracy", win_rate_against="against"
    )


def sweeps(job: Job, points: list[SearchPoint], metric: str, tokenizer: Tokenizer, seed: int) -> None:
    comparison = Comparison(job, "dev")
    scored = comparison.scores(Embedder(checkpoint_of(job, "grounding"), job.cache), tokenizer, seed)
    facts = {
        method: {"model": in_role(models_of(path), "writer")[0].name, **comparison.counts(method)}
        for method, path in comparison.files.items()
    }
    table, by_seed = summarise(points, scored, facts, metric)
    job.write_twins(table)
    job.write_twins(by_seed, "by_seed_")


def winners(job: Job, searches: list[str]) -> None:
    """The index gives each search's best point, by its place among the search's points."""
    table = job.read("sweeps")
    flags = {search: table.filter(search=search)["best"].to_list() for search in searches}
    if undecided := [search for search in searches if not any(flags[search])]:
        raise WisecrackError(f"the search {undecided[0]} has no winner: it needs two or more dev pictures")
    with replacing(job.outputs["index"]) as draft:
        draft.write_text(json.dumps({search: flags[search].index(True) for search in searches}))
