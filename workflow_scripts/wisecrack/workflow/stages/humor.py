from typing import Any

from wisecrack.data.sources import Tracked
from wisecrack.workflow.engine import Files, Wildcards
from wisecrack.workflow.stage import Stage, any_of, refusing


class Humor(Stage):
    def methods(self, kind: str) -> str:
        return any_of(name for name, method in self._settings.methods.items() if method.kind == kind)

    def needs_writer(self, wildcards: Wildcards) -> Files:
        method = self._run_as(wildcards.method)
        model, adapter = self._settings.writer(method), self._settings.methods[method].adapter
        return {
            **self.shards.pictures(),
            **(self._adapter(adapter) if adapter else {"checkpoint": self._checkpoint(model)}),
            **(self._penalty(model) if self._settings.beta_of(method) else {}),
        }

    def needs_references(self, _: Wildcards) -> Files:
        return {**self.shards.pictures(), **self.shards.references()}

    def needs_rated(self, wildcards: Wildcards) -> Files:
        return {"captions": self.shards.own(wildcards, f"captions/{self._settings.offensiveness}")}

    def descriptions(self, wildcards: Wildcards) -> str:
        corrections = self._settings.corrections
        return self._per_picture(
            "descriptions",
            wildcards,
            description=self._prompt("teacher", "description"),
            incongruity=self._prompt("teacher", "incongruity"),
            corrections=corrections and Tracked.of(corrections),
            most_train=self._settings.resolution_pictures,
            seed=self._settings.seed,
        )

    def resolution_dataset(self, wildcards: Wildcards) -> str:
        count = self._settings.candidates
        return self._teaching("resolutions", wildcards, count=count, beta=0, split=None)

    def resolutions(self, wildcards: Wildcards) -> str:
        split = self._settings.methods[wildcards.method].split
        return self._writing("resolutions", wildcards, count=self._settings.candidates, split=split)

    def candidates(self, wildcards: Wildcards) -> str:
        return self._teaching("candidates", wildcards)

    def selection(self, wildcards: Wildcards) -> str:
        return self._teaching("selection", wildcards)

    def offensiveness(self, wildcards: Wildcards) -> str:
        return self._teaching("offensiveness", wildcards)

    def direct_captions(self, wildcards: Wildcards, *, count: int | None = None) -> str:
        split = self._settings.methods[wildcards.method].split
        sample = (self._settings.resolution_pictures, self._settings.seed) if split == "train" else (None, 0)
        return self._writing("direct_captions", wildcards, split=split, count=count, sample=sample)

    def direct_candidates(self, wildcards: Wildcards) -> str:
        return self.direct_captions(wildcards, count=self._settings.pooled.samples)

    def cot_captions(self, wildcards: Wildcards) -> str:
        writer = self._settings.writer(wildcards.method)
        is_joint = self._settings.models[writer].style == "joint"
        return self._writing(
            "cot_captions", wildcards, conclusion=None if is_joint else self._prompt(writer, "cot_caption")
        )

    def reference_captions(self, wildcards: Wildcards) -> str:
        return self._per_picture(
            "reference_captions", wildcards, self.shards.captions(wildcards.get("shard"))
        )

    def _teaching(self, step: str, wildcards: Wildcards, **settings: Any) -> str:
        """The teacher is asked the prompt of the step's name."""
        method = self._settings.methods.get(wildcards.get("method"))
        seed = self._settings.seed_of(method) if method else self._settings.seed
        return self._per_picture(step, wildcards, prompt=self._prompt("teacher", step), seed=seed, **settings)

    def _writing(self, step: str, wildcards: Wildcards, **settings: Any) -> str:
        """A method's own model is asked, with its bias."""
        method = self._run_as(wildcards.method)
        with refusing():
            prompt = self._study.writer_prompt(method)
        seed = self._settings.seed_of(self._settings.methods[wildcards.method])
        beta = self._settings.beta_of(method)
        return self._per_picture(step, wildcards, prompt=prompt, beta=beta, seed=seed, **settings)
