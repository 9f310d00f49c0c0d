"""What a step is given: its files, and the means to record what made its output."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.data.artifacts import ModelRecord, Provenance, read_artifact, read_provenance, write_artifact
from wisecrack.data.manifest import with_picture_hashes
from wisecrack.data.tables import write_csv
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Precision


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
        self.inputs = {name: Path(path) for name, path in inputs.items() if isinstance(path, str)}
        self.outputs = {name: Path(path) for name, path in outputs.items()}
        self._lists = {name: paths for name, paths in inputs.items() if not isinstance(paths, str)}
        self.models: dict[str, ModelRecord] = {}
        self.seed: int | None = settings.get("seed")

    def has(self, name: str) -> bool:
        return bool(self.files(name))

    def files(self, name: str) -> list[Path]:
        return [self.inputs[name]] if name in self.inputs else [*map(Path, self._lists.get(name, []))]

    def read(self, name: str) -> pl.DataFrame:
        """An input's table, or its shards' as one. What made it counts as having made this job's output."""
        paths = self.files(name)
        self.inherit(paths[0])
        return pl.concat(map(read_artifact, paths), how="vertical_relaxed")

    def inherit(self, path: Path, prefix: str = "") -> None:
        if provenance := read_provenance(path):
            self.models = {prefix + role: model for role, model in provenance.models.items()} | self.models
            self.seed = provenance.seed if self.seed is None else self.seed

    def by_name(self, name: str) -> dict[str, Path]:
        """An input that has one file for each method, model or data set."""
        return {path.stem: path for path in self.files(name)}

    def own_pictures(self) -> pl.DataFrame:
        """All the run's pictures, or those of this job's shard."""
        images = self.read("images")
        return images.filter(shard=self.shard).drop("shard") if self.shard else images

    def pictures(self, *splits: str) -> pl.DataFrame:
        return self.own_pictures().filter(pl.col("split").is_in(splits))

    def pictures_to_caption(self, split: str = "test") -> pl.DataFrame:
        """The files that cannot be used are in no split, but count among the test set's failures."""
        if self.read("images").filter(split=split).is_empty():
            raise WisecrackError(
                f"no picture is in the {split} split; add pictures, or change the shares in splits"
            )
        return self.own_pictures().filter(pl.col("split").fill_null("test") == split)

    def paths(self) -> dict[str, Path]:
        """Of all the run's pictures, by id."""
        files = self.read("images").select("image_id", "path")
        return {image_id: Path(path) for image_id, path in files.iter_rows()}

    def with_pictures(self, table: pl.DataFrame) -> pl.DataFrame:
        files = self.read("images").select("image_id", "sha256", "path", "split")
        return table.drop("split", "path", strict=False).join(files, "image_id", maintain_order="left")

    def model_facts(self, model: str | None = None) -> dict[str, Any]:
        """The one row of the input `checkpoint`, or of that model's among `checkpoints`."""
        path = self.by_name("checkpoints")[model] if model else self.inputs["checkpoint"]
        return read_artifact(path).row(0, named=True)

    def precision(self, model: str | None = None) -> Precision:
        precision: Precision = self.model_facts(model)["precision"]
        return precision

    def checkpoint(self, role: str, model: str | None = None) -> Checkpoint:
        """A model of the job, which its output will credit under `role`."""
        facts = self.model_facts(model)
        self.models[role] = ModelRecord(facts["name"], facts["revision"])
        return Checkpoint(facts["name"], facts["revision"], facts["path"], facts.get("stamp", ""))

    def write(self, table: pl.DataFrame, output: str = "table") -> None:
        if self.outputs[output].parent.name == "captions":
            table = with_picture_hashes(table, read_artifact(self.inputs["images"]))
        provenance = Provenance(
            self.step, self.settings, self.models, self.code, version("wisecrack"), seed=self.seed
        )
        write_artifact(table, self.outputs[output], provenance)

    def write_twins(self, table: pl.DataFrame, prefix: str = "") -> None:
        """A CSV for people, beside the Parquet file that says what made it."""
        self.write(table, f"{prefix}table")
        write_csv(table, self.outputs[f"{prefix}csv"])


def models_of(path: Path) -> dict[str, ModelRecord]:
    provenance = read_provenance(path)
    return provenance.models if provenance else {}


def writers_of(models: Mapping[str, ModelRecord]) -> list[ModelRecord]:
    """Those that wrote a method's words. Where there are several, each one's role starts with "writer"."""
    return list(dict.fromkeys(model for role, model in models.items() if role.startswith("writer")))
