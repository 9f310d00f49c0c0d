from wisecrack.data.sources import Tracked
from wisecrack.paths import RANKER_WEIGHTS, STOCK_PHRASES
from wisecrack.workflow.engine import Files, Wildcards
from wisecrack.workflow.stage import Stage, refuse


class Crowd(Stage):
    def needs_encoder(self, _: Wildcards) -> Files:
        return {"checkpoint": self._checkpoint(self._settings.ranker.encoder)}

    def needs_training_candidates(self, wildcards: Wildcards) -> Files:
        members = (self._study.variants.on_train[name] for name in self._pool(wildcards))
        return {
            **self.shards.pictures(),
            "candidates": [f"results/candidates/{name}.parquet" for name in members],
        }

    def needs_pool(self, wildcards: Wildcards) -> Files:
        settings, pool = self._settings, self._pool(wildcards)
        judges = [settings.ranker.encoder, settings.metrics.grounding, settings.pooled.fluency]
        files = {
            **self.shards.pictures(),
            **self._screen_inputs(*judges),
            "members": [self.shards.own(wildcards, f"candidates/{name}") for name in pool],
        }
        if any(settings.methods[name].kind == "ircot" for name in pool):
            files["descriptions"] = self.shards.own(wildcards, "descriptions")
        if settings.ranker.ratings:
            files["ranker"] = "results/ranker/ranker.safetensors"
        if settings.pooled.stock_phrases == "training":
            files["phrases"] = f"results/stock_phrases/{wildcards.method}.parquet"
        return files

    def needs_contestants(self, _: Wildcards) -> Files:
        captions = [f"results/captions/{method}.parquet" for method in self._study.methods]
        ratings = {"ratings": "results/ratings.parquet"} if self._settings.judge.crowd_pairs else {}
        return {"captions": captions, "checkpoint": self._checkpoint(self._settings.judge.model), **ratings}

    def ranker(self, _: Wildcards) -> str:
        return self._job("ranker")

    def stock_phrases(self, _: Wildcards) -> str:
        return self._job("stock_phrases", self.shards.learned())

    def pooled(self, wildcards: Wildcards) -> str:
        self._require_english("a pooled method")
        settings = self._settings
        return self._per_picture(
            "pooled",
            wildcards,
            members=self._pool(wildcards),
            shipped=None if settings.ranker.ratings else Tracked.of(RANKER_WEIGHTS),
            phrases=Tracked.of(STOCK_PHRASES) if settings.pooled.stock_phrases == "built_in" else None,
            encoder=settings.ranker.encoder,
            grounding=settings.metrics.grounding,
            fluency=settings.pooled.fluency,
            fluency_prompt=self._prompt(settings.pooled.fluency, "fluency"),
            weights=settings.pooled.weights,
            screen=self._screen(),
            seed=settings.seed,
        )

    def judge(self, _: Wildcards) -> str:
        baseline, methods = self._settings.metrics.baseline, self._study.methods
        if baseline not in methods or len(methods) < 2:
            refuse("config: the judge needs metrics.baseline and another method in table2")
        judge = self._settings.judge
        prompt = self._prompt(judge.model, "judge")
        return self._job(
            "judge", prompt=prompt, baseline=baseline, pairs=judge.crowd_pairs, seed=self._settings.seed
        )

    def _pool(self, wildcards: Wildcards) -> list[str]:
        return self._settings.methods[wildcards.method].pool or []
