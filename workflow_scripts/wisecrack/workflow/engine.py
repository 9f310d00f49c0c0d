"""The little that planning needs of Snakemake, which the Snakefile hands over."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wisecrack.models.gpus import visible_gpus
from wisecrack.workflow.site import Cluster, Machine, cluster_in

Wildcards = Any
Files = Mapping[str, str | list[str]]


@dataclass(frozen=True)
class Engine:
    workflow: Any
    checkpoints: Any
    ancient: Callable[[str], str]  # marks an input whose being remade is no reason to rerun

    def outputs(self, checkpoint: str, **wildcards: str) -> Any:
        """Until that rule has run, Snakemake puts off whatever asks for them."""
        return getattr(self.checkpoints, checkpoint).get(**wildcards).output

    def index(self, checkpoint: str, **wildcards: str) -> Any:
        """What that rule decided."""
        return json.loads(Path(self.outputs(checkpoint, **wildcards)["index"]).read_bytes())

    def limit(self, resource: str, most: int) -> int:
        """The most of a resource that all running jobs may hold together. The user's `--resources` wins."""
        if self.workflow.global_resources.get(resource).value is None:
            self.workflow.register_resource(resource, most)
        return int(self.workflow.global_resources[resource].value)

    @cached_property
    def site(self) -> Cluster | Machine:
        defaults = self.workflow.resource_settings.default_resources or {}
        if cluster := cluster_in({name: resource.raw for name, resource in defaults.items()}):
            return cluster
        gpus = len(visible_gpus())
        return Machine(self.workflow.cores, gpus and min(gpus, self.limit("gpu", gpus)))
