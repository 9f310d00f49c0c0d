"""Where the per-picture steps write, and what each of their jobs depends on.

A small study has no shards. In a large one, a job takes the list of pictures as an ancient input and carries
a digest of its own part of it, so a new picture reruns only the jobs whose digest it changes.
"""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from snakemake.io import ancient

from wisecrack.workflow.params import Late, Wildcards, value_of

Paper = Literal["humor", "sarcasm"]
# Each group of shards holds one split, so that a new test picture touches nothing that was learned.
GROUPS: dict[Paper, dict[str, str]] = {
    "humor": {"train": "train", "dev": "dev", "test": "test"},
    "sarcasm": {"sarcasm": "test"},
}
IMAGES: dict[Paper, str] = {"humor": "results/images.parquet", "sarcasm": "results/sarcasm/images.parquet"}
REFERENCES, CORRECTIONS = "results/references.parquet", "results/corrections.parquet"


class Shards:
    def __init__(self, paper: Paper, is_large: bool, checkpoints: Any) -> None:
        self._paper, self._is_large, self._checkpoints = paper, is_large, checkpoints
        self._folder = "shards/{shard}/" if is_large else ""
        self._tables: list[str] = []
        self.references: str = ancient(REFERENCES) if is_large else REFERENCES
        self.corrections: str = ancient(CORRECTIONS) if is_large else CORRECTIONS

    def table(self, name: str, like: str | None = None) -> str:
        """A rule's output, which a large run then merges. It matches `like`, or else any wildcards."""
        self._tables.append(like or re.sub(r"\{\w+\}", "[^/]+", name))
        return self._file(name)

    def log(self, name: str) -> str:
        return f"results/logs/{self._folder}{name}.log"

    @property
    def merged(self) -> str:
        """A wildcard constraint for the tables that this run makes in shards."""
        return "|".join(self._tables) if self._is_large else "(?!)"

    def pictures(self, _: Wildcards) -> Any:
        return ancient(self._outputs()["table"]) if self._is_large else IMAGES[self._paper]

    def own(self, tables: Late[str | list[str] | None]) -> Callable[[Wildcards], list[str]]:
        """An input: tables of the same pictures as the job's."""

        def files(wildcards: Wildcards) -> list[str]:
            names = value_of(tables, wildcards) or []
            return [
                self._file(name).format(**wildcards)
                for name in ([names] if isinstance(names, str) else names)
            ]

        return files

    def each(self, table: str, splits: Sequence[str] = ("test",)) -> list[str]:
        """The table's files for all the pictures in these splits."""
        if not self._is_large:
            return [f"results/{table}.parquet"]
        names = (
            name for name in self._index()["shards"] if GROUPS[self._paper][name.split("-")[0]] in splits
        )
        return [f"results/shards/{name}/{table}.parquet" for name in names]

    def digest(self, shard: str) -> str:
        return str(self._index()["shards"][shard])

    def captions(self, wildcards: Wildcards) -> str | None:
        """A digest of the reference captions of a shard's pictures."""
        return self._index()["captions"][wildcards.shard] if self._is_large else None

    def learned(self, _: Wildcards) -> str | None:
        """A digest of the train and dev pictures, and of their captions."""
        return self._index()["learned"] if self._is_large else None

    def _file(self, name: str) -> str:
        return f"results/{self._folder}{name}.parquet"

    def _outputs(self) -> Any:
        """Until that rule has run, Snakemake puts off whatever asks for them."""
        return self._checkpoints.shards.get(paper=self._paper).output

    def _index(self) -> Any:
        return json.loads(Path(self._outputs()["index"]).read_bytes())
