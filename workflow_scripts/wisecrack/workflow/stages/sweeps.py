from wisecrack.workflow.engine import Files, Wildcards
from wisecrack.workflow.stage import Stage, any_of, refuse


class Sweeps(Stage):
    @property
    def searches(self) -> list[str]:
        return self._study.searches

    @property
    def any_search(self) -> str:
        return any_of(self.searches)

    def needs_points(self, _: Wildcards) -> Files:
        if self._study.variants.faults:
            refuse(self._study.variants.faults[0])
        if not self.searches:
            refuse("config: every search in sweeps.run needs a captions table, and there is none")
        methods = dict.fromkeys(name for point in self._study.points for name in point.methods.values())
        return {
            **self.shards.pictures(),
            "captions": [f"results/captions/{method}.parquet" for method in methods],
            "checkpoint": self._checkpoint(self._settings.metrics.grounding),
        }

    def sweeps(self, _: Wildcards) -> str:
        points = self._study.points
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
