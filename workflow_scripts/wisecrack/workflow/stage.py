"""What the stages share: a rule's `job` parameter, and the names of common inputs.

A job is its step, that step's own settings, and a digest of its code. Snakemake reruns a rule when the job
changes, so it holds all that the step depends on and no more. It is one JSON string because Snakemake does
not notice every change in other kinds of parameter.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from pydantic_core import to_jsonable_python

from wisecrack.code_digest import code_digest, imported_by
from wisecrack.data.folders import listing_digest
from wisecrack.data.sources import PictureSource
from wisecrack.data.store import file_digest
from wisecrack.errors import WisecrackError
from wisecrack.paths import RESOURCES
from wisecrack.prompting.prompts import Prompt
from wisecrack.workflow.engine import Engine, Files, Wildcards
from wisecrack.workflow.shards import Paper, Shards
from wisecrack.workflow.study import Study


class Stage:
    paper: Paper = "humor"

    def __init__(self, study: Study, engine: Engine) -> None:
        self._study, self._settings, self._engine = study, study.settings, engine
        self.shards = Shards(study, engine, self.paper)

    def needs_teacher(self, _: Wildcards) -> Files:
        return {**self.shards.pictures(), "checkpoint": self._checkpoint("teacher")}

    def _checkpoint(self, role_or_model: str) -> str:
        return f"results/checkpoints/{self._settings.model_name(role_or_model)}.parquet"

    def _checkpoints(self, *models: str) -> Files:
        return {"checkpoints": [self._checkpoint(model) for model in dict.fromkeys(models)]}

    def _adapter(self, name: str) -> Files:
        return {
            "checkpoint": self._checkpoint(self._settings.adapters[name].model),
            "adapter": f"results/models/{name}/loss.parquet",
            "weights": f"results/models/{name}/adapter_model.safetensors",
            "adapter_config": f"results/models/{name}/adapter_config.json",
        }

    def _penalty(self, role_or_model: str) -> Files:
        return {"penalty": f"results/penalty_tokens/{self._settings.model_name(role_or_model)}.parquet"}

    def _screen(self) -> dict[str, Any]:
        screen = self._settings.screen
        if screen.by == "classifier":
            self._require_english("the screen's classifier")
        return {
            "classifier": screen.classifier if screen.by == "classifier" else None,
            "prompt": self._prompt("teacher", "offensiveness") if screen.by == "teacher" else None,
        }

    def _screen_inputs(self, *other_models: str) -> Files:
        screen = self._settings.screen
        if screen.by == "teacher":
            return {**self._checkpoints(*other_models), "checkpoint": self._checkpoint("teacher")}
        return self._checkpoints(*other_models, *[screen.classifier] * (screen.by == "classifier"))

    def _run_as(self, method: str) -> str:
        """The method whose adapter and bias this one uses: itself, or the winner of its search."""
        if not (search := self._search_of(method)):
            return method
        points = [point for point in self._study.points if point.search == search]
        return points[int(self._engine.index("winners")[search])].stand_in

    def _winners(self, methods: Iterable[str]) -> Files:
        is_searched = any(map(self._search_of, methods))
        return {"winners": self._engine.outputs("winners")["index"]} if is_searched else {}

    def _search_of(self, method: str) -> str | None:
        sweeps = self._settings.sweeps
        tuning = (
            name
            for name in self._study.searches
            if sweeps.use_winners and sweeps.searches[name].method == method
        )
        return next(tuning, None)

    def _prompt(self, role_or_model: str, name: str) -> Prompt:
        with refusing():
            return self._study.prompts.get(role_or_model, name)

    def _require_english(self, what: str) -> None:
        if self._settings.language != "en":
            refuse(f"config: {what} works in English only, and language is {self._settings.language}")

    def _job(self, step: str, watched: Any = None, shard: str | None = None, /, **settings: Any) -> str:
        """`watched` stands for what the step reads besides its inputs and settings."""
        job = {
            "step": step,
            "settings": settings,
            "code": code_digest(imported_by(f"wisecrack.steps.{step}")),
            "watched": watched,
            "shard": shard,
            "cache": self._settings.cache,
        }
        return json.dumps(to_jsonable_python(job), sort_keys=True)

    def _per_picture(self, step: str, wildcards: Wildcards, watched: Any = None, /, **settings: Any) -> str:
        shard = wildcards.get("shard")
        return self._job(step, [watched, self.shards.digest(shard)], shard, **settings)

    def _page(self, step: str, /, **settings: Any) -> str:
        return self._job(
            step, [file_digest(path) for path in sorted((RESOURCES / "gallery").iterdir())], **settings
        )


def refuse(message: str) -> NoReturn:
    """Snakemake would bury an exception's message in a traceback, so a fault ends the process."""
    sys.exit(f"Error: {message}")


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except WisecrackError as error:
        refuse(str(error))


def listing_of(source: PictureSource) -> str:
    with refusing():
        return listing_digest(source.find())


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"
