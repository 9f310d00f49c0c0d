"""Input functions: the files that a rule needs, where those depend on the settings."""

from collections.abc import Mapping
from typing import Any

from wisecrack.planning.study import Study

Wildcards = Any
Files = Mapping[str, str | list[str]]

DESCRIPTIONS = "results/descriptions.parquet"
REFERENCES = "results/references.parquet"
RESOLUTION_DATASET = "results/resolution_dataset.parquet"


class Needs:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._settings = study.settings

    def given_splits(self, _: Wildcards) -> Files:
        return {"references": REFERENCES} if self._study.has_references else {}

    def datasets(self, _: Wildcards) -> Files:
        return {"datasets": [f"results/datasets/{name}.parquet" for name in self._study.datasets]}

    def coco(self, _: Wildcards) -> Files:
        return {"coco": "results/datasets/coco.parquet"} if self._settings.coco_captions == "download" else {}

    def teacher(self, _: Wildcards) -> Files:
        return {"checkpoint": _checkpoint(self._settings.teacher)}

    def writer(self, wildcards: Wildcards) -> Files:
        model = self._settings.writer(wildcards.method)
        files = {"checkpoint": _checkpoint(model)}
        if adapter := self._settings.methods[wildcards.method].adapter:
            files["adapter"] = f"results/models/{adapter}/loss.parquet"
            files["weights"] = f"results/models/{adapter}/adapter_model.safetensors"
            files["adapter_config"] = f"results/models/{adapter}/adapter_config.json"
        if self._settings.beta_of(wildcards.method):
            files["penalty"] = _penalty(model)
        return files

    def penalty_source(self, wildcards: Wildcards) -> Files:
        if self._settings.penalty.source == "built_in":
            return {}
        return {
            "images": "results/images.parquet",
            "resolutions": RESOLUTION_DATASET,
            "background": f"results/coco/tokens/{wildcards.model}.parquet",
        }

    def training(self, wildcards: Wildcards) -> Files:
        adapter = self._settings.adapters[wildcards.adapter]
        model = self._settings.model_name(adapter.model)
        files = {"checkpoint": _checkpoint(model)}
        if adapter.data == "captions":
            files["references"] = REFERENCES
        else:
            files |= {"descriptions": DESCRIPTIONS, "resolutions": RESOLUTION_DATASET}
        if adapter.negative_sampling:
            files["penalty"] = _penalty(model)
        return files

    def table2(self, _: Wildcards) -> Files:
        return {
            "checkpoint": _checkpoint(self._settings.metrics.grounding),
            "captions": [f"results/captions/{method}.parquet" for method in self._study.methods],
        }

    def gallery(self, _: Wildcards) -> Files:
        return self._chains(self._study.methods)

    def captioned(self, _: Wildcards) -> Files:
        return self._chains([self._settings.captioner])

    def _chains(self, methods: list[str]) -> Files:
        chained = [method for method in methods if self._settings.methods[method].kind == "ircot"]
        files: dict[str, str | list[str]] = {
            "captions": [f"results/captions/{method}.parquet" for method in methods],
            "candidates": [f"results/candidates/{method}.parquet" for method in chained],
            "resolutions": [f"results/resolutions/{method}.parquet" for method in chained],
        }
        if chained:
            files["descriptions"] = DESCRIPTIONS
        if model := self._study.penalised_model(methods):
            files["penalty"] = _penalty(model)
        return files


def _checkpoint(model: str) -> str:
    return f"results/checkpoints/{model}.parquet"


def _penalty(model: str) -> str:
    return f"results/penalty_tokens/{model}.parquet"
