from wisecrack.training.recipe import Recipe
from wisecrack.workflow.engine import Files, Wildcards
from wisecrack.workflow.stage import Stage, any_of


class Training(Stage):
    @property
    def adapters(self) -> str:
        return any_of(self._settings.adapters)

    def needs(self, wildcards: Wildcards) -> Files:
        adapter = self._settings.adapters[wildcards.adapter]
        penalty = self._penalty(adapter.model) if adapter.negative_sampling else {}
        files = {"checkpoint": self._checkpoint(adapter.model), **penalty}
        if adapter.data == "sarcasm":
            pairs = "results/sarcasm/pairs"
            return {**files, "images": f"{pairs}/images.parquet", "references": f"{pairs}/captions.parquet"}
        if adapter.data == "captions":
            return {**files, **self.shards.pictures(), **self.shards.references()}
        return {
            **files,
            **self.shards.pictures(),
            "descriptions": self.shards.each("descriptions", "train", "dev"),
            "resolutions": "results/resolution_dataset.parquet",
        }

    def adapter(self, wildcards: Wildcards) -> str:
        adapter = self._settings.adapters[wildcards.adapter]
        recipe = Recipe(
            **adapter.training.model_dump(exclude={"answers_per_example"}),
            **adapter.model_dump(exclude={"data", "model", "training", "seed"}),
            seed=self._settings.seed_of(adapter),
            precision=self._settings.models[self._settings.model_name(adapter.model)].precision,
        )
        return self._job(
            "adapter",
            None if adapter.data == "sarcasm" else self.shards.learned(),
            name=wildcards.adapter,
            recipe=recipe,
            prompt=self._prompt(adapter.model, f"trained_{adapter.data}"),
            count=self._settings.candidates if adapter.data == "resolutions" else 0,
            answers_per_example=adapter.training.answers_per_example,
        )
