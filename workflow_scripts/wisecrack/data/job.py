"""What a step is given: its files, and the means to record what made its output."""

import logging
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.data.artifacts import ModelRecord, Provenance, read_artifact, read_provenance, write_artifact
from wisecrack.data.manifest import with_picture_hashes
from wisecrack.data.store import file_digest
from wisecrack.data.tables import write_csv
from wisecrack.data.trace import Trace, trace_file
from wisecrack.errors import WisecrackError

_RESULT = re.compile(r"(?P<results>(?:.*?/)??results)/(?P<name>(?:shards/[^/]+/)?(?P<table>.+))\.parquet")


class Job:
    def __init__(
        self,
        step: str,
        settings: dict[str, Any],
        code: str,
        cache: Path,
        inputs: Mapping[str, str | Sequence[str]],
        outputs: Mapping[str, str],
        shard: str | None = None,
    ) -> None:
        self.step, self.settings, self.code, self.cache, self.shard = step, settings, code, cache, shard
        self._inputs = {
            name: [Path(paths)] if isinstance(paths, str) else [*map(Path, paths)]
            for name, paths in inputs.items()
        }
        self.outputs = {name: Path(path) for name, path in outputs.items()}
        self.models: dict[str, ModelRecord] = {}
        self.seed: int | None = settings.get("seed")
        self.trace = Trace()

    def has(self, name: str) -> bool:
        return bool(self.files(name))

    def files(self, name: str) -> list[Path]:
        return self._inputs.get(name, [])

    def by_name(self, name: str) -> dict[str, Path]:
        """An input that has one file for each method, model or data set."""
        return {path.stem: path for path in self.files(name)}

    def read(self, name: str, table: str | None = None) -> pl.DataFrame:
        """An input's table, or its shards' as one. Of an input with several tables, the one named.

        What made it counts as having made this job's output.
        """
        paths = [path for path in self.files(name) if table is None or table == _part(path, "table")]
        tables = {path: read_artifact(path) for path in paths}
        # An empty shard asked no model, and may have been made before a model's name was known.
        for path in [path for path, own in tables.items() if own.height] or paths[:1]:
            self.inherit(path)
        return pl.concat(tables.values(), how="vertical_relaxed")

    def inherit(self, path: Path, prefix: str = "") -> None:
        if provenance := read_provenance(path):
            for role, model in provenance.models.items():
                self.credit(prefix + role, model)
            self.seed = provenance.seed if self.seed is None else self.seed

    def credit(self, role: str, model: ModelRecord) -> None:
        """A role that several models share is followed by each later one's name."""
        if self.models.setdefault(role, model) != model:
            self.models[f"{role} {model}"] = model

    def own_pictures(self) -> pl.DataFrame:
        """All the run's pictures, or those of this job's shard."""
        images = self.read("images")
        return images.filter(shard=self.shard).drop("shard") if self.shard else images

    def pictures(self, *splits: str) -> pl.DataFrame:
        return self.own_pictures().filter(pl.col("split").is_in(splits))

    def pictures_to_caption(self, splits: Sequence[str] = ("test",)) -> pl.DataFrame:
        """The files that cannot be used are in no split, but count among the test set's failures."""
        if len(splits) == 1 and self.read("images").filter(split=splits[0]).is_empty():
            raise WisecrackError(
                f"no picture is in the {splits[0]} split; add pictures, or change the shares in splits"
            )
        return self.own_pictures().filter(pl.col("split").fill_null("test").is_in(splits))

    def paths(self) -> dict[str, Path]:
        """Of all the run's pictures, by id."""
        files = self.read("images").select("image_id", "path")
        return {image_id: Path(path) for image_id, path in files.iter_rows()}

    def with_pictures(self, table: pl.DataFrame) -> pl.DataFrame:
        files = self.read("images").select("image_id", "sha256", "path", "split")
        return table.drop("sha256", "split", "path", strict=False).join(
            files, "image_id", maintain_order="left"
        )

    def provenance(self) -> Provenance:
        files = (path for paths in self._inputs.values() for path in paths)
        inputs = {name: file_digest(path) for path in files if (name := _part(path, "name"))}
        return Provenance(
            self.step,
            self.settings,
            self.models,
            self.code,
            version("wisecrack"),
            seed=self.seed,
            inputs=inputs,
        )

    def write(self, table: pl.DataFrame, output: str = "table") -> None:
        path = self.outputs[output]
        if path.parent.name == "captions":  # so that a vote can tell if its picture has been replaced
            table = with_picture_hashes(table, read_artifact(self.files("images")[0]))
        if output == "table":
            self.write_trace()
        write_artifact(table, path, self.provenance())

    def write_trace(self) -> None:
        """Beside the output `table`. A job that asked no model leaves none, not even an earlier one."""
        path = self.outputs["table"]
        if name := _part(path, "name"):
            trace = trace_file(Path(_part(path, "results")), name)
            trace.unlink(missing_ok=True)
            if self.trace.exchanges:
                write_artifact(self.trace.table(), trace, self.provenance())

    def write_twins(self, table: pl.DataFrame, prefix: str = "") -> None:
        """A CSV for people, beside the Parquet file that says what made it."""
        self.write(table, f"{prefix}table")
        write_csv(table, self.outputs[f"{prefix}csv"])


def warned(result: tuple[pl.DataFrame, list[str]]) -> pl.DataFrame:
    """A reader's table, once its warnings are in the job's log."""
    table, warnings = result
    for warning in warnings:
        logging.getLogger(__name__).warning(warning)
    return table


def models_of(path: Path) -> dict[str, ModelRecord]:
    provenance = read_provenance(path)
    return provenance.models if provenance else {}


def names_in_role(models: Mapping[str, ModelRecord], role: str) -> str:
    return "; ".join(map(str, in_role(models, role)))


def in_role(models: Mapping[str, ModelRecord], role: str) -> list[ModelRecord]:
    return list(dict.fromkeys(model for own, model in models.items() if own.split()[0] == role))


def _part(path: Path, part: str) -> str:
    found = _RESULT.fullmatch(path.as_posix())
    return found[part] if found else ""
