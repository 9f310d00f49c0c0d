"""The steps that score methods, search their settings, and ask a judge."""

import json
import logging
import math

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.atomic import replacing
from wisecrack.data.job import Job, in_role, models_of, names_in_role
from wisecrack.data.sources import Tracked
from wisecrack.datasets.steps import coco_documents
from wisecrack.errors import WisecrackError
from wisecrack.evaluation.comparison import Comparison
from wisecrack.evaluation.judge import preferences, share_won
from wisecrack.evaluation.ngram_counts import count_ngrams
from wisecrack.evaluation.searches import SearchPoint, summarise
from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.models.access import checkpoint_of
from wisecrack.models.embeddings import Embedder
from wisecrack.prompting.asking import asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import picture_of
from wisecrack.ranking.crowd.pairs import crowd_pairs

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
    job.write_twins(table)
    job.write_twins(scored.differences(baseline), "differences_")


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


def judge(job: Job, prompt: Prompt, baseline: str, pairs: int, seed: int) -> None:
    comparison, model = Comparison(job), asker(job, "judge", "judge", seed)
    rated = crowd_pairs(job.read("ratings"), pairs, seed).to_dicts() if pairs else []
    agreed = preferences([(picture_of(row), row["better"], row["worse"]) for row in rated], model, prompt)
    merit = {
        "judge": job.models["judge"].name,
        **share_won(agreed, "judge_accuracy"),
        "crowd_pairs": len(agreed) - sum(map(math.isnan, agreed)),
    }

    pictures = [picture_of(row) for row in comparison.pictures.iter_rows(named=True)]
    rows = []
    for method, captions in comparison.captions.items():
        if method != baseline:
            against = list(zip(pictures, captions, comparison.captions[baseline], strict=True))
            outcomes = preferences(against, model, prompt)
            counts = {
                "method": method,
                "baseline": baseline,
                "n_images": len(outcomes),
                "ties": outcomes.count(0.5),
                "unanswered": sum(map(math.isnan, outcomes)),
            }
            rows.append(counts | share_won(outcomes, "win_rate") | merit)
    table = pl.DataFrame(rows)
    job.write_twins(table)
