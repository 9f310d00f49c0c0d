"""What a step is given: its files, and the means to record what made its output."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.data.artifacts import ModelRecord, Provenance, read_artifact, read_provenance, write_artifact
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint


class Job:
    def __init__(
        self,
        step: str,
        settings: dict[str, Any],
        code: str,
        cache: Path,
        inputs: Mapping[str, str | Sequence[str]],
        outputs: Mapping[str, str],
    ) -> None:
        self.step, self.settings, self.code, self.cache = step, settings, code, cache
        self.inputs = {name: Path(path) for name, path in inputs.items() if isinstance(path, str)}
        self.outputs = {name: Path(path) for name, path in outputs.items()}
        self._lists = {name: paths for name, paths in inputs.items() if not isinstance(paths, str)}
        self.models: dict[str, ModelRecord] = {}

    def read(self, name: str) -> pl.DataFrame:
        """An input's table. The models that made it count among those that made this job's output."""
        self.models = models_of(self.inputs[name]) | self.models
        return read_artifact(self.inputs[name])

    def by_name(self, name: str) -> dict[str, Path]:
        """An input that has one file for each method, or each data set."""
        return {Path(path).stem: Path(path) for path in self._lists.get(name, [])}

    def pictures(self, *splits: str) -> pl.DataFrame:
        return self.read("images").filter(pl.col("split").is_in(splits))

    def test_pictures(self) -> pl.DataFrame:
        """With them come the files that cannot be used, which are in no split but count as failures."""
        images = self.read("images")
        if images.filter(split="test").is_empty():
            raise WisecrackError(
                "no picture is in the test split; add pictures, or lower the shares in splits"
            )
        return images.filter(pl.col("split").fill_null("test") == "test")

    def with_pictures(self, table: pl.DataFrame) -> pl.DataFrame:
        files = self.read("images").select("image_id", "sha256", "path", "split")
        return table.drop("split", "path", strict=False).join(files, "image_id", maintain_order="left")

    def checkpoint(self, role: str) -> Checkpoint:
        """The job's model, which its output will credit under `role`."""
        name, revision, path = self.read("checkpoint").select("name", "revision", "path").row(0)
        self.models[role] = ModelRecord(name, revision)
        return Checkpoint(name, revision, path)

    def write(self, table: pl.DataFrame) -> None:
        provenance = Provenance(self.step, self.settings, self.models, self.code, version("wisecrack"))
        write_artifact(table, self.outputs["table"], provenance)


def models_of(path: Path) -> dict[str, ModelRecord]:
    provenance = read_provenance(path)
    return provenance.models if provenance else {}
