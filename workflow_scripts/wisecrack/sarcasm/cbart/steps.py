"""The steps that train a CBART."""

import json
from dataclasses import asdict
from pathlib import Path

import polars as pl

from wisecrack.data.job import Job
from wisecrack.data.store import file_digest
from wisecrack.datasets.files import MOST_BYTES, local_file
from wisecrack.errors import WisecrackError
from wisecrack.models.access import checkpoint_of
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.sarcasm.cbart.cache import trained_cbart
from wisecrack.sarcasm.cbart.settings import CbartTraining

MEASURES = ("loss", "mask_loss", "label_accuracy", "keep_share")
CURVE = pl.Schema({"step": pl.Int64, "split": pl.String, **dict.fromkeys(MEASURES, pl.Float64)})


def cbart(job: Job, name: str, recipe: CbartTraining, seed: int) -> None:
    base, table = checkpoint_of(job, "base", "cbart_base"), job.read("base")
    precision = table["precision"].item()
    corpus, sha256 = job.read("corpus").select("path", "sha256").row(0)

    folder = trained_cbart(base, Path(corpus), sha256, recipe, seed, precision, job.cache)
    trained = find_checkpoint(str(folder / "model"), None, job.cache)
    found = asdict(trained) | {"name": name}
    job.write(table.with_columns(**{column: pl.lit(value) for column, value in found.items()}))
    job.write(pl.DataFrame(json.loads((folder / "curve.json").read_bytes()), CURVE), output="loss")


def corpus(job: Job, source: str) -> None:
    path = local_file(source, job.cache, MOST_BYTES, lambda path: None)
    if not path.is_file():
        raise WisecrackError(f"the corpus {source} is neither a file nor an address")
    job.write(pl.DataFrame({"path": [str(path)], "sha256": [file_digest(path)]}))
