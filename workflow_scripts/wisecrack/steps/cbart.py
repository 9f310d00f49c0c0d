import json
from dataclasses import asdict
from pathlib import Path

import polars as pl

from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.sarcasm.cbart.cache import trained_cbart
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.steps.job import Job

MEASURES = ("loss", "mask_loss", "label_accuracy", "keep_share")
CURVE = pl.Schema({"step": pl.Int64, "split": pl.String, **dict.fromkeys(MEASURES, pl.Float64)})


def run(job: Job, name: str, recipe: CbartTraining, seed: int) -> None:
    base, table = job.checkpoint("cbart_base"), job.read("checkpoint")
    precision = table["precision"].item()
    corpus, sha256 = job.read("corpus").select("path", "sha256").row(0)

    folder = trained_cbart(base, Path(corpus), sha256, recipe, seed, precision, job.cache)
    trained = find_checkpoint(str(folder / "model"), None, job.cache)
    found = asdict(trained) | {"name": name}
    job.write(table.with_columns(**{column: pl.lit(value) for column, value in found.items()}))
    job.write(pl.DataFrame(json.loads((folder / "curve.json").read_bytes()), CURVE), output="loss")
