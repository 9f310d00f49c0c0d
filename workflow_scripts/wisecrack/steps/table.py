import logging

import polars as pl

from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.models.embeddings import Embedder
from wisecrack.steps.comparison import Comparison
from wisecrack.steps.job import Job, models_of, writers_of

log = logging.getLogger(__name__)


def run(
    job: Job,
    labels: list[tuple[str, str | None]],
    left_out: list[str],
    selected_on: dict[str, str],
    tokenizer: Tokenizer,
    baseline: str | None,
    seed: int,
) -> None:
    if left_out:
        log.warning("with no captions table, these rows are left out: %s", ", ".join(left_out))
    comparison, judge = Comparison(job), job.checkpoint("grounding")
    contest = comparison.contest(Embedder(judge, job.cache), tokenizer, seed)
    scores = contest.scores()

    rows = []
    for (method, label), measured in zip(labels, scores.iter_rows(named=True), strict=True):
        models = models_of(comparison.files[method])
        writers, teacher = writers_of(models), models.get("teacher")
        rows.append(
            {
                "method": method,
                "paper_label": label,
                "model": "; ".join(map(str, writers)) or None,
                "training_samples": sum(writer.training_samples for writer in writers),
                **comparison.counts(method),
                **measured,
                "teacher": teacher.name if teacher else None,
                "grounding_model": judge.name,
                "selected_on": selected_on.get(method),
            }
        )
    table = pl.DataFrame(rows, schema_overrides=scores.schema, infer_schema_length=None)
    job.write_twins(table)
    job.write_twins(contest.differences(baseline), "differences_")
