"""Two finished runs side by side: the settings that differ, and paired differences of their scores."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wisecrack.data.artifacts import Provenance, read_artifact, read_provenance
from wisecrack.data.manifest import without_copies
from wisecrack.errors import WisecrackError
from wisecrack.evaluation.metrics import METRICS, TEXT_METRICS
from wisecrack.evaluation.ngram_counts import NgramCounts
from wisecrack.evaluation.table import MethodScores
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.embeddings import Embedder
from wisecrack.prompting.rows import IS_OK, picture_of
from wisecrack.report.changes import changes
from wisecrack.sarcasm.ranking import clipscore_prefix

# These follow from other settings, or from where a run stood.
_NOT_CHOSEN = ("labels", "left_out", "source.skip", "model.source", "spending_cap")
_SHARD = re.compile(r"^shards/[^/]+/")


class Run:
    """A `results` folder, through one of its tables of scores."""

    def __init__(self, folder: Path, table: str) -> None:
        self.results = folder / "results" if (folder / "results").is_dir() else folder
        self.table = table
        if not self._file(table).is_file():
            raise WisecrackError(
                f"{folder} has no {table}.parquet; make it with `wisecrack run results/{table}.csv`"
            )
        self.made_by = self._provenance(table)
        self.methods = {Path(name).name: name for name in self._inputs("captions/[^/]+")}
        if not self.methods:
            raise WisecrackError(f"{self._file(table)} does not say what it was made from; make it again")

    def captions(self, method: str) -> dict[str, str]:
        """By the picture's content, so that its name and folder may differ between runs."""
        captions = self._read(self.methods[method]).filter(IS_OK).sort("image_id", descending=True)
        return dict(captions.select("sha256", "caption").iter_rows())

    def pictures(self) -> pl.DataFrame:
        return without_copies(self._read(self._inputs("images")[0]).filter(split="test"))

    def ngrams(self) -> NgramCounts:
        return NgramCounts.from_table(self._read(self._inputs("ngrams")[0]))

    def grounding_model(self) -> Checkpoint:
        facts = self._read(self._inputs("checkpoints/[^/]+")[0]).row(0, named=True)
        return Checkpoint(facts["name"], facts["revision"], facts["path"], facts.get("stamp", ""))

    def settings(self, methods: Iterable[str]) -> dict[str, dict[str, Any]]:
        """For the table of scores, and for each table behind these methods' captions."""
        found = {self.table: _chosen(self.made_by)}
        pending, seen = [self.methods[method] for method in methods], set()
        while pending:
            if (name := pending.pop(0)) not in seen and self._file(name).is_file():
                seen.add(name)
                provenance = self._provenance(name)
                found.setdefault(_SHARD.sub("", name), _chosen(provenance))
                pending += provenance.inputs
        return found

    def _inputs(self, pattern: str) -> list[str]:
        return [name for name in self.made_by.inputs if re.search(f"(^|/){pattern}$", name)]

    def _file(self, name: str) -> Path:
        return self.results / f"{name}.parquet"

    def _read(self, name: str) -> pl.DataFrame:
        return read_artifact(self._file(name))

    def _provenance(self, name: str) -> Provenance:
        self._read(name)  # which names a damaged file
        if not (provenance := read_provenance(self._file(name))):
            raise WisecrackError(f"wisecrack did not write {self._file(name)}")
        return provenance


def _chosen(provenance: Provenance) -> dict[str, Any]:
    # A later step inherits the models of earlier ones, under a prefix if it compares methods.
    models = {
        role: f"{model}@{model.revision[:8]}" for role, model in provenance.models.items() if "." not in role
    }
    return provenance.settings | {
        "models": models,
        "code": provenance.code,
        "version": provenance.package_version,
    }


def changed_settings(first: Run, second: Run, methods: Sequence[str]) -> pl.DataFrame:
    """A row for each change, with the tables that it shows in. An edit of the code is one row."""
    before, after = first.settings(methods), second.settings(methods)
    tables: dict[tuple[str, str, str], list[str]] = {}
    for table in sorted(before.keys() & after.keys()):
        for key, old, new in changes(before[table], after[table]):
            if key not in _NOT_CHOSEN:
                tables.setdefault((key, "", "differs") if key == "code" else (key, old, new), []).append(
                    table
                )
    rows = [
        (*change, names[0] + f" +{len(names) - 1}" * (len(names) > 1))
        for change, names in sorted(tables.items())
    ]
    return pl.DataFrame(rows, dict.fromkeys(["setting", "A", "B", "in"], pl.String), orient="row")


def common_pictures(runs: Sequence[Run], methods: Sequence[str]) -> pl.DataFrame:
    """Those that each of these methods captioned in every run, as the first run lists them."""
    captioned = set.intersection(*(set(run.captions(method)) for run in runs for method in methods))
    return runs[0].pictures().filter(pl.col("sha256").is_in(captioned))


def paired_differences(
    runs: Sequence[Run], methods: Sequence[str], pictures: pl.DataFrame, embedders: Sequence[Embedder] | None
) -> pl.DataFrame:
    """The second run's scores minus the first's, both measured as the first measures its own.

    Without `embedders`, one for each run's captions, grounding is left out.
    """
    first, blank = runs[0], np.zeros((pictures.height, 1))
    seen = embedders[0].pictures([*map(picture_of, pictures.to_dicts())]) if embedders else blank
    is_sarcasm = first.table.startswith("sarcasm/")
    prefix = clipscore_prefix(embedders[0]) if embedders and is_sarcasm else ""
    settings, ngrams, rows = first.made_by.settings, first.ngrams(), []
    for method in methods:
        texts = {
            side: [*map(run.captions(method).__getitem__, pictures["sha256"])]
            for side, run in zip("ab", runs, strict=True)
        }
        read = {
            side: embedders[place].captions([prefix + text for text in texts[side]]) if embedders else blank
            for place, side in enumerate(texts)
        }
        scored = MethodScores(texts, seen, read, settings["tokenizer"], ngrams, settings["seed"])
        changed = sum(old != new for old, new in zip(*texts.values(), strict=True))
        for metric in METRICS if embedders else TEXT_METRICS:
            old, new = (scored.estimates[side][metric] for side in texts)
            difference = new - old
            rows.append(
                (method, metric, old.value, new.value, difference.value, *difference.interval(-1, 1), changed)
            )
    columns = ["method", "metric", "a", "b", "difference", "low", "high", "changed_captions"]
    return pl.DataFrame(rows, columns, orient="row").fill_nan(None).with_columns(n_images=pictures.height)
