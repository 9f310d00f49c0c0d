import json
from pathlib import Path

import polars as pl
from filelock import FileLock

from wisecrack.code_digest import code_digest, imported_by
from wisecrack.data.store import Store
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.steps.job import Job
from wisecrack.training.seals import is_intact

PACKAGE = "wisecrack.sarcasm.cbart"
MEASURES = ("loss", "mask_loss", "label_accuracy", "keep_share")
CURVE = pl.Schema({"step": pl.Int64, "split": pl.String, **dict.fromkeys(MEASURES, pl.Float64)})


def run(job: Job, name: str, recipe: CbartTraining, seed: int) -> None:
    base, table = job.checkpoint("cbart_base"), job.read("checkpoint")
    precision = table["precision"].item()
    corpus, sha256 = job.read("corpus").select("path", "sha256").row(0)

    # Named by all that decides the weights: the base and the corpus count by content, not by name.
    code = code_digest(module for module in imported_by(f"{PACKAGE}.training") if module.startswith(PACKAGE))
    key = [base.revision, precision, sha256, recipe.model_dump(exclude={"base", "corpus"}), seed, code]
    folder = Store(job.cache, "cbart").path(key)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not is_intact(folder / "model"):
            from wisecrack.sarcasm.cbart.training import train

            train(base, Path(corpus), recipe, seed, precision, folder)

    trained = find_checkpoint(str(folder / "model"), None, job.cache)
    job.write(
        table.with_columns(name=pl.lit(name), revision=pl.lit(trained.revision), path=pl.lit(trained.path))
    )
    job.write(pl.DataFrame(json.loads((folder / "curve.json").read_bytes()), CURVE), output="loss")
