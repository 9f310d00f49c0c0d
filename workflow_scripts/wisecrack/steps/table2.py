import logging

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.tables import write_csv
from wisecrack.evaluation.ngram_counts import NgramCounts
from wisecrack.evaluation.self_cider import MAX_CAPTIONS
from wisecrack.evaluation.table import compare
from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.humor.rows import IS_OK, picture_of
from wisecrack.models.embeddings import Embedder
from wisecrack.steps.job import Job, models_of

log = logging.getLogger(__name__)


def run(
    job: Job,
    labels: list[tuple[str, str | None]],
    left_out: list[str],
    tokenizer: Tokenizer,
    baseline: str | None,
    seed: int,
) -> None:
    if left_out:
        log.warning("with no captions table, these rows are left out: %s", ", ".join(left_out))
    files = job.by_name("captions")
    tables = {method: read_artifact(path) for method, path in files.items()}
    common = _captioned_by_all(job.pictures("test"), tables)
    captions = {
        method: common.join(table, "image_id", maintain_order="left")["caption"].to_list()
        for method, table in tables.items()
    }

    judge = job.checkpoint("grounding")
    embedder = Embedder(judge, job.cache)
    scores, differences = compare(
        captions,
        embedder.pictures([picture_of(row) for row in common.iter_rows(named=True)]),
        {method: embedder.captions(texts) for method, texts in captions.items()},
        baseline=baseline,
        tokenizer=tokenizer,
        counts=NgramCounts.from_table(job.read("ngrams")),
        seed=seed,
    )

    rows = []
    for (method, label), measured in zip(labels, scores.iter_rows(named=True), strict=True):
        models = models_of(files[method])
        job.models |= {f"{method}.{role}": model for role, model in models.items()}
        writer, teacher = models.get("writer"), models.get("teacher")
        rows.append(
            {
                "method": method,
                "paper_label": label,
                "model": str(writer) if writer else None,
                "training_samples": writer.training_samples if writer else 0,
                "n_images": common.height,
                "n_failed": tables[method].filter(~IS_OK).height,
                **measured,
                "teacher": teacher.name if teacher else None,
                "grounding_model": judge.name,
            }
        )
    table = pl.DataFrame(rows, schema_overrides=scores.schema, infer_schema_length=None)
    job.write(table)
    write_csv(table, job.outputs["csv"])
    write_csv(differences, job.outputs["differences"])


def _captioned_by_all(pictures: pl.DataFrame, tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Fewer captions score higher, so all methods are judged on one set. Copies of a picture count once."""
    captioned = {method: table.filter(IS_OK) for method, table in tables.items()}
    common = pictures.sort("image_id").unique("sha256", keep="first", maintain_order=True)
    for table in captioned.values():
        common = common.join(table, "image_id", "semi", maintain_order="left")
    if common.height < 2:
        worst = min(captioned, key=lambda method: captioned[method].height)
        remedy = f"leave {worst} out of table2" if captioned[worst].height < pictures.height else "add some"
        log.warning(
            "%d test picture(s) have every method's caption, too few to score; %s", common.height, remedy
        )
    if common.height > MAX_CAPTIONS:
        log.warning("SelfCIDEr is of a seeded sample of %d of the %d pictures", MAX_CAPTIONS, common.height)
    return common
