from wisecrack.planning.engine import Files, Wildcards
from wisecrack.planning.stage import Stage, any_of


class Sweeps(Stage):
    @property
    def searches(self) -> list[str]:
        return self._settings.sweeps.run

    @property
    def any_search(self) -> str:
        return any_of(self.searches)

    def needs_points(self, _: Wildcards) -> Files:
        methods = dict.fromkeys(
            name for point in self._study.variants.points for name in point.methods.values()
        )
        return {
            **self.shards.pictures(),
            "captions": [f"results/captions/{method}.parquet" for method in methods],
            "checkpoint": self._checkpoint(self._settings.metrics.grounding),
        }

    def sweeps(self, _: Wildcards) -> str:
        points = self._study.variants.points
        return self._job(
            "sweeps",
            self.shards.learned(),
            points=[
                {"search": point.search, "values": point.values, "methods": point.methods} for point in points
            ],
            metric=self._settings.sweeps.metric,
            tokenizer=self._settings.metrics.tokenizer,
            seed=self._settings.seed,
        )

    def winners(self, _: Wildcards) -> str:
        return self._job("winners", searches=self.searches)

    def figure(self, wildcards: Wildcards) -> str:
        varied = list(self._settings.sweeps.searches[wildcards.search].grid)
        return self._job("figures", search=wildcards.search, varied=varied)
