"""Each rule's `job` parameter: its step, that step's own settings, and a digest of its code.

Snakemake reruns a rule when this changes, so a job holds all that its step depends on and no more.
It is one JSON string because Snakemake does not notice every change in other kinds of parameter.
"""

import json
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from wisecrack.code_digest import code_digest, imported_by
from wisecrack.data.folders import file_stamp
from wisecrack.data.sources import Tracked
from wisecrack.data.store import file_digest
from wisecrack.hosted.ledger import ledger_file
from wisecrack.humor.prompts import Prompt
from wisecrack.models.checkpoints import stamp
from wisecrack.paths import NGRAM_COUNTS, PENALTY_WORDS, RESOURCES, TOKEN_COUNTS
from wisecrack.planning.calls import planned_calls
from wisecrack.planning.needs import Wildcards
from wisecrack.planning.study import Study
from wisecrack.training.recipe import Recipe


class Jobs:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._settings = study.settings

    def references(self, _: Wildcards) -> str:
        if self._study.datasets:
            return self._job("dataset_references")
        table = self._study.captions and Tracked.of(self._study.captions)
        return self._job("references", self._study.listing, source=self._study.pictures, table=table)

    def images(self, _: Wildcards) -> str:
        shares = self._settings.splits.model_dump()
        return self._job("images", self._study.listing, source=self._study.pictures, **shares)

    def checkpoint(self, wildcards: Wildcards) -> str:
        model = self._settings.models[wildcards.model]
        files = stamp(Path(model.tokenizer or model.source).expanduser())
        cap = self._settings.spending_cap if model.server else None
        return self._job("checkpoint", files, spending_cap=cap, **model.model_dump(exclude={"prompting"}))

    def dataset(self, wildcards: Wildcards) -> str:
        name = wildcards.dataset
        return self._download("dataset", name, name=name, seed=self._settings.seed)

    def coco_download(self, _: Wildcards) -> str:
        return self._download("coco_download", "coco")

    def cost(self, _: Wildcards) -> str:
        return self._job("cost", file_stamp(ledger_file(self._settings.cache)))

    def cost_estimate(self, _: Wildcards) -> str:
        most_train = self._settings.resolution_pictures
        return self._job("cost_estimate", planned=planned_calls(self._study), resolution_pictures=most_train)

    def coco_tokens(self, _: Wildcards) -> str:
        return self._job("coco_tokens", stop_words=self._stop_words(), source=self._coco(TOKEN_COUNTS))

    def coco_ngrams(self, _: Wildcards) -> str:
        tokenizer = self._settings.metrics.tokenizer
        return self._job("coco_ngrams", tokenizer=tokenizer, source=self._coco(NGRAM_COUNTS[tokenizer]))

    def penalty_tokens(self, _: Wildcards) -> str:
        penalty = self._settings.penalty
        return self._job(
            "penalty_tokens",
            stop_words=self._stop_words(),
            opening=self._study.prompt("teacher", "resolutions").opening,
            built_in=Tracked.of(PENALTY_WORDS) if penalty.source == "built_in" else None,
            **penalty.model_dump(exclude={"source"}),
        )

    def descriptions(self, _: Wildcards) -> str:
        corrections = self._settings.corrections
        return self._job(
            "descriptions",
            description=self._study.prompt("teacher", "description"),
            incongruity=self._study.prompt("teacher", "incongruity"),
            corrections=corrections and Tracked.of(corrections),
            most_train=self._settings.resolution_pictures,
            seed=self._settings.seed,
        )

    def resolution_dataset(self, _: Wildcards) -> str:
        prompt, count = self._study.prompt("teacher", "resolutions"), self._settings.candidates
        return self._asking("resolutions", prompt, count=count, beta=0, for_training=True)

    def resolutions(self, wildcards: Wildcards) -> str:
        prompt, beta = self._study.writer_prompt(wildcards.method), self._settings.beta_of(wildcards.method)
        return self._asking(
            "resolutions", prompt, count=self._settings.candidates, beta=beta, for_training=False
        )

    def candidates(self, _: Wildcards) -> str:
        return self._asking("candidates", self._study.prompt("teacher", "candidates"))

    def selection(self, _: Wildcards) -> str:
        return self._asking("selection", self._study.prompt("teacher", "selection"))

    def direct_captions(self, wildcards: Wildcards) -> str:
        prompt, beta = self._study.writer_prompt(wildcards.method), self._settings.beta_of(wildcards.method)
        return self._asking("direct_captions", prompt, beta=beta)

    def reference_captions(self, _: Wildcards) -> str:
        return self._job("reference_captions")

    def adapter(self, wildcards: Wildcards) -> str:
        adapter = self._settings.adapters[wildcards.adapter]
        recipe = Recipe(
            **adapter.training.model_dump(exclude={"answers_per_example"}),
            **adapter.model_dump(exclude={"data", "model", "training"}),
            seed=self._settings.seed,
            precision=self._settings.models[self._settings.model_name(adapter.model)].precision,
        )
        return self._job(
            "adapter",
            name=wildcards.adapter,
            recipe=recipe,
            prompt=self._study.prompt(adapter.model, f"trained_{adapter.data}"),
            count=0 if adapter.data == "captions" else self._settings.candidates,
            answers_per_example=adapter.training.answers_per_example,
        )

    def table2(self, _: Wildcards) -> str:
        metrics = self._settings.metrics
        return self._job(
            "table2",
            labels=[(method, self._study.paper_label(method)) for method in self._study.methods],
            left_out=self._study.left_out,
            tokenizer=metrics.tokenizer,
            baseline=metrics.baseline if metrics.baseline in self._study.methods else None,
            seed=self._settings.seed,
        )

    def gallery(self, _: Wildcards) -> str:
        return self._page("gallery", self._study.methods)

    def captioned(self, _: Wildcards) -> str:
        return self._page("captioned", [self._settings.captioner])

    def _page(self, step: str, methods: list[str]) -> str:
        settings = self._settings
        shown = [(name, self._study.title(name), settings.is_penalised(name)) for name in methods]
        templates = [file_digest(path) for path in sorted((RESOURCES / "gallery").iterdir())]
        return self._job(step, templates, methods=shown)

    def _asking(self, step: str, prompt: Prompt, **settings: Any) -> str:
        return self._job(step, prompt=prompt, seed=self._settings.seed, **settings)

    def _download(self, step: str, source: str, /, **settings: Any) -> str:
        datasets = self._settings.datasets
        filled = getattr(datasets, source).folder
        # A folder's own stamp changes when a file is added to it or removed.
        contents = filled and [file_stamp(path) for path in sorted(filled.iterdir())]
        sources = datasets.model_dump(
            include={source, "folder", "connections", "timeout", "attempts", "skip_unreachable"}
        )
        return self._job(step, contents, sources=sources, **settings)

    def _stop_words(self) -> Tracked:
        return Tracked.of(RESOURCES / "stop_words" / f"{self._settings.language}.txt")

    def _coco(self, built_in: Path) -> Tracked | None:
        corpus = self._settings.coco_captions
        return None if corpus == "download" else Tracked.of(corpus or built_in)

    def _job(self, step: str, watched: Any = None, /, **settings: Any) -> str:
        """`watched` stands for what the step reads besides its inputs and settings."""
        code = code_digest(imported_by(f"wisecrack.steps.{step}"))
        job = {
            "step": step,
            "settings": settings,
            "code": code,
            "watched": watched,
            "cache": self._settings.cache,
        }
        return json.dumps(to_jsonable_python(job), sort_keys=True)
