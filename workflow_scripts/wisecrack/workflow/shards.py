"""Where the per-picture steps write, and what each of their jobs depends on.

A small study has no shards. In a large one, a job takes the list of pictures as an ancient input and carries
a digest of its own part of it, so a new picture reruns only the jobs whose digest it changes.
"""

from typing import Literal

from wisecrack.workflow.engine import Engine, Files, Wildcards
from wisecrack.workflow.study import Study

Paper = Literal["humor", "sarcasm"]

# Each group of shards holds one split, so that a new test picture touches nothing that was learned.
GROUPS: dict[Paper, dict[str, str]] = {
    "humor": {"train": "train", "dev": "dev", "test": "test"},
    "sarcasm": {"sarcasm": "test"},
}
IMAGES: dict[Paper, str] = {"humor": "results/images.parquet", "sarcasm": "results/sarcasm/images.parquet"}
REFERENCES = "results/references.parquet"


class Shards:
    def __init__(self, study: Study, engine: Engine, paper: Paper) -> None:
        self._engine, self._paper = engine, paper
        self.is_large = study.is_large or (paper == "sarcasm" and bool(study.sarcasm_dataset))
        self._folder = "shards/{shard}/" if self.is_large else ""

    def table(self, name: str) -> str:
        return f"results/{self._folder}{name}.parquet"

    def log(self, name: str) -> str:
        return f"results/logs/{self._folder}{name}.log"

    def pictures(self, _: Wildcards = None) -> Files:
        if not self.is_large:
            return {"images": IMAGES[self._paper]}
        return {"images": self._engine.ancient(self._engine.outputs("shards", paper=self._paper)["table"])}

    def references(self) -> Files:
        return {"references": self._engine.ancient(REFERENCES) if self.is_large else REFERENCES}

    def own(self, wildcards: Wildcards, table: str) -> str:
        """A table of the same pictures as the job's."""
        return self.table(table).format(shard=wildcards.get("shard"))

    def each(self, table: str, *groups: str) -> list[str]:
        if not self.is_large:
            return [f"results/{table}.parquet"]
        names = self._engine.index("shards", paper=self._paper)["shards"]
        return [f"results/shards/{name}/{table}.parquet" for name in names if name.split("-")[0] in groups]

    def digest(self, shard: str | None) -> str | None:
        return self._engine.index("shards", paper=self._paper)["shards"][shard] if shard else None

    def captions(self, shard: str | None) -> str | None:
        """A digest of the reference captions of a shard's pictures."""
        return self._engine.index("shards", paper=self._paper)["captions"][shard] if shard else None

    def learned(self) -> str | None:
        """A digest of the train and dev pictures, and of their captions."""
        return self._engine.index("shards", paper=self._paper)["learned"] if self.is_large else None
