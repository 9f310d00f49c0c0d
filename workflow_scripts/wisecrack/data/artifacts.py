"""Parquet files that record what made them."""

import io
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet

from wisecrack.data.atomic import replacing
from wisecrack.errors import WisecrackError, cause_of

FORMAT_VERSION = 1
_KEY = "wisecrack"


@dataclass(frozen=True)
class ModelRecord:
    name: str
    revision: str
    adapter: str | None = None
    training_samples: int = 0
    tuning: str | None = None  # of the adapter; version 0.1.0 knew only LoRA, and did not say so

    def __str__(self) -> str:
        return f"{self.name} + {self.tuning or 'LoRA'} {self.adapter}" if self.adapter else self.name


@dataclass(frozen=True)
class Provenance:
    step: str
    settings: dict[str, Any]
    models: dict[str, ModelRecord]  # by role, those of earlier steps included
    code: str
    package_version: str
    format_version: int = FORMAT_VERSION
    seed: int | None = None  # None: nothing random went into it
    # The tables that it was made from, within results/ and without .parquet, each with its file's digest.
    inputs: dict[str, str] = field(default_factory=dict)


def write_artifact(table: pl.DataFrame, path: Path, provenance: Provenance) -> None:
    # Through memory, because polars may report a full disk as a fault of the format.
    table.write_parquet(content := io.BytesIO(), metadata={_KEY: json.dumps(asdict(provenance))})
    with replacing(path) as draft:
        draft.write_bytes(content.getbuffer())


def read_artifact(path: Path) -> pl.DataFrame:
    """A result, from Parquet or from one of our CSV files, whose cells all stay text."""
    try:
        if path.suffix.lower() == ".csv":
            return pl.read_csv(path, glob=False, infer_schema=False)
        return pl.read_parquet(path, glob=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise WisecrackError(f"cannot read {path}: {cause_of(error)}") from error


def read_provenance(path: Path) -> Provenance | None:
    """None for a Parquet file that wisecrack did not write."""
    stored = (pyarrow.parquet.read_metadata(path).metadata or {}).get(_KEY.encode())
    if stored is None:
        return None
    fields = json.loads(stored)
    if fields["format_version"] > FORMAT_VERSION:
        raise WisecrackError(
            f"{path} was written by wisecrack {fields['package_version']}; upgrade to read it"
        )
    models = {role: ModelRecord(**record) for role, record in fields["models"].items()}
    return Provenance(**fields | {"models": models})
