"""What the machines offer a job: the facts in a cluster's profile, or else this machine's."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.models.gpus import visible_gpus


@dataclass(frozen=True)
class Cluster:
    """A profile gives these as default resources, which reach the nodes too and rerun nothing."""

    gpus_per_node: int  # 0: models run on the CPU
    mb_per_gpu: int
    model_threads: int  # for each GPU, or for a job without one
    most_minutes: int


@dataclass(frozen=True)
class Machine:
    cores: int
    gpus: int


FACTS = [field.name for field in fields(Cluster)]
NO_FACTS = f"on a cluster, default-resources must give {', '.join(FACTS)}, as profiles/slurm does"


def cluster_in(default_resources: Mapping[str, Any]) -> Cluster | None:
    given = {name: str(default_resources[name]) for name in FACTS if name in default_resources}
    if not given:
        return None
    if len(given) < len(FACTS):
        raise WisecrackError(NO_FACTS)
    for name, value in given.items():
        least = int(name in ("model_threads", "most_minutes"))
        if not value.isdecimal() or int(value) < least:
            raise WisecrackError(f"default-resources: {name} must be a whole number from {least} up")
    return Cluster(**{name: int(value) for name, value in given.items()})


def machines_of(workflow: Any) -> Cluster | Machine:
    defaults = workflow.resource_settings.default_resources or {}
    if cluster := cluster_in({name: resource.raw for name, resource in defaults.items()}):
        return cluster
    gpus = len(visible_gpus())
    return Machine(workflow.cores, gpus and min(gpus, limit(workflow, "gpu", gpus)))


def limit(workflow: Any, resource: str, most: int) -> int:
    """The most of a resource that all running jobs may hold together. The user's `--resources` wins."""
    if workflow.global_resources.get(resource).value is None:
        workflow.register_resource(resource, most)
    return int(workflow.global_resources[resource].value)
