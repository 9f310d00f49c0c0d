"""What the rules consult: the study, and the inputs and params that many of them share."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from wisecrack.prompting.prompts import Prompt
from wisecrack.workflow.chains import Chains
from wisecrack.workflow.code_digest import code_digest
from wisecrack.workflow.layers import load_settings, read_config
from wisecrack.workflow.machines import machines_of
from wisecrack.workflow.params import Late, Wildcards, params, refusing, value_of
from wisecrack.workflow.resources import Resources
from wisecrack.workflow.shards import Shards
from wisecrack.workflow.study import Study

LOCAL_CONFIG = Path("config.yaml")
RECORDS_STAMP = Path(".snakemake", "wisecrack")
ADAPTER_FILES = ("loss.parquet", "adapter_model.safetensors", "adapter_config.json")

Input = Callable[[Wildcards], list[str]]


class Plan:
    """A name may be given as a function of the wildcards. Where it is None, the input has no file."""

    def __init__(self, study: Study, workflow: Any, checkpoints: Any) -> None:
        self.study, self.settings, self._checkpoints = study, study.settings, checkpoints
        self.chains = Chains(study, self.run_as)
        self.humor = Shards("humor", study.is_large, checkpoints)
        self.sarcasm = Shards("sarcasm", study.is_large or bool(study.sarcasm_dataset), checkpoints)
        machines = machines_of(workflow)
        self.for_inference = Resources(self.settings, workflow, machines, "inference")
        self.for_training = Resources(self.settings, workflow, machines, "training")
        self.for_pictures = Resources(self.settings, workflow, machines, "pictures")
        # Snakemake knows of a changed setting only from its own records. Without them it would take old
        # results for current, so the first rules depend on a file that is lost and remade with them.
        self.records = str(RECORDS_STAMP)
        if not RECORDS_STAMP.exists():
            RECORDS_STAMP.parent.mkdir(exist_ok=True)
            RECORDS_STAMP.touch()

    def call(self, step: str, /, **settings: Late[Any]) -> dict[str, Callable[[Wildcards], str]]:
        """The params of a rule that calls `wisecrack.STEP(job, **settings)`.

        The setting `watched` is not passed on. It stands for whatever else the step reads.
        """
        fixed = {"step": step, "code": lambda _: code_digest(step), "cache": self.settings.cache}
        return params(**settings, **fixed, shard=self._shard_digest)

    def model(self, role_or_name: Late[str | None]) -> Input:
        return self._files(role_or_name, "results/checkpoints/{model}.parquet")

    def penalty(self, role_or_name: Late[str | None]) -> Input:
        return self._files(role_or_name, "results/penalty_tokens/{model}.parquet")

    def adapter(self, name: Late[str | None]) -> Input:
        return self._files(name, *(f"results/models/{{name}}/{file}" for file in ADAPTER_FILES))

    def prompt(
        self, model: Late[str | None], name: Late[str], *variables: str, scored: bool = False
    ) -> Callable[[Wildcards], Prompt | None]:
        """A param: the prompt in the style of that model, which may read these variables."""

        def prompt(wildcards: Wildcards) -> Prompt | None:
            if asked := value_of(model, wildcards):
                return self.study.prompt(asked, value_of(name, wildcards), *variables, scored=scored)
            return None

        return prompt

    def english(self, what: str, value: Late[Any]) -> Callable[[Wildcards], Any]:
        """The value, for something that no other language can use."""

        def checked(wildcards: Wildcards) -> Any:
            if result := value_of(value, wildcards):
                with refusing():
                    self.study.require_english(what)
            return result

        return checked

    def run_as(self, method: str) -> str:
        """The method whose adapter and bias this one uses: itself, or the winner of its search."""
        if not (search := self._search_of(method)):
            return method
        (file,) = self.winners([method])
        points = [point for point in self.study.points if point.search == search]
        return points[int(json.loads(Path(file).read_bytes())[search])].stand_in

    def winners(self, methods: Iterable[str]) -> list[str]:
        is_searched = any(map(self._search_of, methods))
        return [self._checkpoints.winners.get().output["index"]] if is_searched else []

    def _search_of(self, method: str) -> str | None:
        sweeps = self.settings.sweeps
        searches = self.study.searches if sweeps.use_winners else []
        return next((name for name in searches if sweeps.searches[name].method == method), None)

    def _shard_digest(self, wildcards: Wildcards) -> str | None:
        shard = wildcards.get("shard")
        return shard and (self.sarcasm if shard.startswith("sarcasm") else self.humor).digest(shard)

    def _files(self, late: Late[str | None], *patterns: str) -> Input:
        def files(wildcards: Wildcards) -> list[str]:
            if not (name := value_of(late, wildcards)):
                return []
            return [each.format(name=name, model=self.settings.model_name(name)) for each in patterns]

        return files


def plan_or_exit(config: Mapping[str, Any], workflow: Any, checkpoints: Any) -> Plan:
    with refusing():
        return Plan(Study(load_settings(*_layers(config, workflow))), workflow, checkpoints)


def _layers(config: Mapping[str, Any], workflow: Any) -> list[Mapping[str, Any]]:
    """Snakemake's `config` has them merged, but a model's address holds only for the layer that gave it."""
    if not workflow.modifier.is_main_snakefile():  # the files are the importing workflow's
        return [config]
    given = workflow.config_settings
    local = [read_config(LOCAL_CONFIG)] if LOCAL_CONFIG.is_file() else []
    files = [Path(file) for file in given.configfiles or []]
    if not all(file.is_file() for file in files):  # a pipe can be read only once
        return [*local, config]
    return [*local, *map(read_config, files), given.config or {}]
