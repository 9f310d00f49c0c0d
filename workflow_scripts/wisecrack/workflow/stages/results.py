from wisecrack.data.folders import file_stamp
from wisecrack.models.hosted.ledger import ledger_file
from wisecrack.voting.stamp import stamp
from wisecrack.workflow.calls import planned_calls
from wisecrack.workflow.engine import Files, Wildcards
from wisecrack.workflow.stage import Stage, refuse, refusing

PLACES_OF_A_POOL = 3


class Results(Stage):
    def needs_captions(self, wildcards: Wildcards, *, number: str | None = None) -> Files:
        methods = self._rows(number or wildcards.number)
        return {
            **self._winners(methods),
            "captions": [f"results/captions/{name}.parquet" for name in methods],
        }

    def needs_grounding(self, _: Wildcards) -> Files:
        return {"checkpoint": self._checkpoint(self._settings.metrics.grounding)}

    def needs_chains(self, _: Wildcards) -> Files:
        methods = self._study.methods
        chained = [name for name in methods if self._kind(name) == "ircot"]
        return {
            **self._story(methods),
            "captions": [f"results/captions/{name}.parquet" for name in methods],
            "candidates": [f"results/candidates/{name}.parquet" for name in self._with_candidates(methods)],
            "resolutions": [f"results/resolutions/{name}.parquet" for name in chained],
        }

    def needs_candidates(self, wildcards: Wildcards) -> Files:
        method = self._settings.captioner
        # A direct method's further samples cost something, and serve only the screen.
        has_one = (
            ("reference", "cot", "direct") if self._settings.screen.by == "none" else ("reference", "cot")
        )
        step = "captions" if self._kind(method) in has_one else "candidates"
        files = {**self.shards.pictures(), **self._screen_inputs()}
        files["candidates"] = self.shards.own(wildcards, f"{step}/{method}")
        if self._kind(method) == "ircot":
            files["checkpoint"] = self._checkpoint("teacher")
        if self._is_described([method]):
            files["descriptions"] = self.shards.own(wildcards, "descriptions")
        return files

    def needs_story(self, _: Wildcards) -> Files:
        return self._story([self._settings.captioner])

    def table(self, _: Wildcards, *, number: str) -> str:
        settings, methods = self._settings, self._rows(number)
        pooled = [name for name in methods if self._kind(name) == "pooled"]
        weights = settings.pooled.weights
        measures = ["grounding"] * bool(weights.grounding) + ["self_cider", "mbleu", "div1"]
        return self._job(
            "table",
            labels=self._labels(methods),
            left_out=[name for name in self._listed(number) if name not in methods],
            selected_on=dict.fromkeys(pooled, ", ".join(measures)),
            tokenizer=settings.metrics.tokenizer,
            baseline=settings.metrics.baseline if settings.metrics.baseline in methods else None,
            seed=settings.seed,
        )

    def votes(self, wildcards: Wildcards) -> str:
        voting = self._settings.voting
        return self._job(
            f"table{wildcards.number}",
            stamp(voting.folder),
            folder=voting.folder,
            labels=self._labels(self._rows(wildcards.number)),
            pictures=voting.pictures,
            seed=self._settings.seed,
        )

    def gallery(self, _: Wildcards) -> str:
        methods = self._study.methods
        candidates = {name: name for name in self._with_candidates(methods)}
        return self._page("gallery", methods=[self._shown(name) for name in methods], candidates=candidates)

    def screened(self, wildcards: Wildcards) -> str:
        method = self._settings.captioner
        return self._per_picture(
            "screened",
            wildcards,
            screen=self._screen(),
            selection=self._prompt("teacher", "selection") if self._kind(method) == "ircot" else None,
            weights=None,
            places=self._places(),
            seed=self._settings.seed_of(self._settings.methods[method]),
        )

    def captioned(self, _: Wildcards) -> str:
        return self._page("captioned", method=self._shown(self._settings.captioner), places=self._places())

    def cost(self, _: Wildcards) -> str:
        return self._job("cost", file_stamp(ledger_file(self._settings.cache)))

    def cost_estimate(self, _: Wildcards) -> str:
        most_train = self._settings.resolution_pictures
        with refusing():
            planned = planned_calls(self._study)
        return self._job("cost_estimate", planned=planned, resolution_pictures=most_train)

    def _listed(self, number: str) -> list[str]:
        settings = self._settings
        pair = ["reference", settings.voting.against_reference]
        return {"1": settings.table1, "2": settings.compared, "3": settings.voting.best_of, "4": pair}[number]

    def _rows(self, number: str) -> list[str]:
        listed = self._listed(number)
        runnable = self._study.runnable(listed)
        # A vote among fewer methods would be another vote.
        if not runnable or (number in "34" and runnable != listed):
            refuse(f"table{number} needs reference captions; name a table with --config captions=FILE")
        return runnable

    def _kind(self, method: str) -> str:
        return self._settings.methods[method].kind

    def _places(self) -> int:
        return PLACES_OF_A_POOL if self._kind(self._settings.captioner) == "pooled" else 1

    def _with_candidates(self, methods: list[str]) -> list[str]:
        return [name for name in methods if self._kind(name) in ("ircot", "pooled")]

    def _is_described(self, methods: list[str]) -> bool:
        return any(self._kind(name) == "ircot" for name in self._settings.with_pools(methods))

    def _story(self, methods: list[str]) -> Files:
        """What a gallery shows besides the captions. It marks the penalty words of one model."""
        files = dict(self._winners(methods))
        if self._is_described(methods):
            files["descriptions"] = self.shards.each("descriptions", "test")
        if penalised := [name for name in methods if self._settings.is_penalised(self._run_as(name))]:
            files |= self._penalty(self._settings.writer(penalised[0]))
        return files

    def _labels(self, methods: list[str]) -> list[tuple[str, str | None]]:
        return [(name, self._study.paper_label(name, self._run_as(name))) for name in methods]

    def _shown(self, method: str) -> tuple[str, str, bool]:
        run_as = self._run_as(method)
        return method, self._study.title(method, run_as), self._settings.is_penalised(run_as)
