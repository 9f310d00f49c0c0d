from wisecrack.data.sources import Tracked
from wisecrack.workflow.engine import Files, Wildcards
from wisecrack.workflow.shards import GROUPS, IMAGES, REFERENCES, Shards
from wisecrack.workflow.stage import Stage


class Inputs(Stage):
    # The tables that have a row for each picture, and so are made in shards.
    per_picture = (
        "descriptions|resolution_dataset|offensiveness|(sarcasm/)?screened|(resolutions|candidates|captions)/[^/]+"
        "|sarcasm/(tags|first_sentences|consequences|(candidates|captions|drafts/[^/]+)/[^/]+)"
    )

    def needs_datasets(self, _: Wildcards) -> Files:
        return {"datasets": [f"results/datasets/{name}.parquet" for name in self._study.datasets]}

    def needs_given_splits(self, _: Wildcards) -> Files:
        return {"references": REFERENCES} if self._study.has_references else {}

    def needs_manifest(self, wildcards: Wildcards) -> Files:
        return {
            "images": IMAGES[wildcards.paper],
            **(self.needs_given_splits(None) if wildcards.paper == "humor" else {}),
        }

    def needs_shards(self, wildcards: Wildcards) -> Files:
        table = wildcards.table
        if table.startswith("sarcasm/"):
            return {"shards": Shards(self._study, self._engine, "sarcasm").each(table, "sarcasm")}
        method = self._settings.methods.get(table.partition("/")[2])
        splits = {"descriptions": ["train", "dev", "test"], "resolution_dataset": ["train", "dev"]}
        return {"shards": self.shards.each(table, *splits.get(table, [method.split if method else "test"]))}

    @property
    def merged(self) -> str:
        """A wildcard constraint for the tables that this run makes in shards."""
        humor, sarcasm = (Shards(self._study, self._engine, paper).is_large for paper in GROUPS)
        return f"{'' if humor else '(?=sarcasm/)'}{'' if sarcasm else '(?!sarcasm/)'}({self.per_picture})"

    def references(self, _: Wildcards) -> str:
        if self._study.datasets:
            return self._job("dataset_references")
        table = self._study.captions and Tracked.of(self._study.captions)
        return self._job("references", self._study.listing, source=self._study.pictures, table=table)

    def images(self, _: Wildcards) -> str:
        shares = self._settings.splits.model_dump()
        return self._job("images", self._study.listing, source=self._study.pictures, **shares)

    def division(self, wildcards: Wildcards) -> str:
        settings = self._settings
        return self._job(
            "shards",
            groups=GROUPS[wildcards.paper],
            size=settings.shard_size,
            most_train=settings.resolution_pictures,
            seed=settings.seed,
        )

    def merge(self, _: Wildcards) -> str:
        return self._job("merge")
