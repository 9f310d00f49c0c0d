"""The step that makes EGRM's Table 1."""

import re
from pathlib import Path

import polars as pl

from wisecrack.data.job import Job, models_of, names_in_role
from wisecrack.evaluation.comparison import Comparison
from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.models.access import checkpoint_of
from wisecrack.models.embeddings import Embedder
from wisecrack.sarcasm.ranking import clipscore_prefix
from wisecrack.voting.tables import criteria_columns


def table(
    job: Job,
    labels: list[tuple[str, str | None]],
    tokenizer: Tokenizer,
    votes: Path,
    rated: int | None,
    seed: int,
) -> None:
    comparison, judge = Comparison(job), checkpoint_of(job, "relation")
    embedder = Embedder(judge, job.cache)
    scored = comparison.scores(embedder, tokenizer, seed, clipscore_prefix(embedder))
    # Scores of different models are on different scales, so only CLIP's may be called CLIPScore.
    relation = "clip_score" if embedder.is_clip else "siglip_score"

    rows = []
    for (method, label), measured in zip(labels, scored.scores().iter_rows(named=True), strict=True):
        models = models_of(comparison.files[method])
        rows.append(
            {
                "method": method,
                "paper_label": label and _truthful(label, names_in_role(models, "writer")),
                **comparison.counts(method),
                "total_length": measured.pop("mean_words"),
                **scored.relation(method, relation),
                **measured,
                "model": "; ".join(dict.fromkeys(map(str, models.values()))),
                "training_samples": sum(model.training_samples for model in models.values()),
                "relation_model": judge.name,
            }
        )
    table = pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
    table = table.cast({pl.Null: pl.Float64})
    criteria = criteria_columns(votes, job.read("images"), comparison.tables, rated, seed)
    if criteria is not None:
        table = table.join(criteria, "method", "left", maintain_order="left")
    job.write_twins(table)


def _truthful(label: str, writer: str) -> str:
    return (
        f"{label} (stand-in)" if label == "BLIP" and not re.search("blip", writer, re.IGNORECASE) else label
    )
