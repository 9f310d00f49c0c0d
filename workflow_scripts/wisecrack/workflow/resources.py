"""What a job asks of the machine or the cluster. None of it is a reason to rerun a rule."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from wisecrack.data.folders import file_stamp
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.server import Server
from wisecrack.workflow.machines import NO_FACTS, Cluster, Machine, limit
from wisecrack.workflow.params import Wildcards
from wisecrack.workflow.settings import Settings

Work = Literal["inference", "training", "pictures"]

GB = 1000
PICTURE_THREADS = 4
BATCH_MINUTES = 25 * 60  # the Batch API may take a day


@dataclass(frozen=True)
class Load:
    """What a job has to run."""

    work: Work
    weights_mb: float | None = None  # None: no model runs in the job itself
    tunes_fully: bool = False
    servers: tuple[Server, ...] = ()


@dataclass(frozen=True)
class Needs:
    threads: int
    gpu: int
    mem_mb: int
    runtime: int  # minutes
    hosted_jobs: int


def needs(load: Load, machines: Cluster | Machine, attempt: int) -> Needs:
    gpus = _gpus(load, machines, attempt)
    minutes = _minutes(load, gpus) * attempt
    return Needs(
        threads=_threads(load, machines, gpus),
        gpu=gpus,
        mem_mb=round(_host_mb(load, gpus) * (attempt + 1) / 2),
        runtime=round(min(minutes, machines.most_minutes) if isinstance(machines, Cluster) else minutes),
        hosted_jobs=int(any(not server.batch for server in load.servers)),
    )


def _device_mb(load: Load, weights: float, devices: int) -> float:
    """On each device. docs/training.md has these sums."""
    return max(weights + 6 * GB, 10 * weights / devices + 10 * GB if load.tunes_fully else 0)


def _host_mb(load: Load, gpus: int) -> float:
    if load.weights_mb is None:
        return 4 * GB
    host = 4 * GB * (max(gpus, 1) + 1) + load.weights_mb * load.tunes_fully
    # Most CPUs compute in float32. Full tuning's sum has that copy in it already.
    return host if gpus else host + _device_mb(load, load.weights_mb * (1 if load.tunes_fully else 2), 1)


def _gpus(load: Load, machines: Cluster | Machine, attempt: int) -> int:
    if load.weights_mb is None:
        return 0
    if isinstance(machines, Machine):
        return machines.gpus if load.work == "training" else min(1, machines.gpus)
    if not load.tunes_fully:
        return min(1, machines.gpus_per_node)
    counts = range(1, machines.gpus_per_node + 1)
    fitting = (count for count in counts if _device_mb(load, load.weights_mb, count) <= machines.mb_per_gpu)
    return min(next(fitting, machines.gpus_per_node) * attempt, machines.gpus_per_node)


def _threads(load: Load, machines: Cluster | Machine, gpus: int) -> int:
    if load.weights_mb is None:
        return PICTURE_THREADS if load.work == "pictures" else 1
    if isinstance(machines, Cluster):
        return machines.model_threads * max(gpus, 1)
    # Without a GPU, taking all the cores keeps one model in memory at a time.
    return max(1, machines.cores * gpus // machines.gpus) if gpus else machines.cores


def _minutes(load: Load, gpus: int) -> float:
    """A guess for one shard. A job that runs out of time keeps its replies and its checkpoint."""
    waiting = max((BATCH_MINUTES if server.batch else 120 for server in load.servers), default=0)
    computing = 60 + (load.weights_mb or 0) / GB * (6 if gpus else 240)
    return waiting + computing * (4 if load.work == "training" else 1)


class Resources:
    """`threads` and `resources` for the rules of one kind of work, as functions of a job's inputs."""

    def __init__(self, settings: Settings, workflow: Any, machines: Cluster | Machine, work: Work) -> None:
        self._settings, self._workflow, self._machines, self._work = settings, workflow, machines, work
        # Each keeps `server.concurrency` calls in flight, so one at a time holds that limit for the run.
        limit(workflow, "hosted_jobs", 1)
        self.threads = self._asking("threads")
        self.resources = {name: self._asking(name) for name in ("gpu", "mem_mb", "runtime", "hosted_jobs")}
        if isinstance(self._machines, Cluster):
            # Snakemake cuts `threads` to the cores of the login node, and again to those of the job's.
            self.resources["cpus_per_task"] = self.threads

    def _asking(self, name: str) -> Any:
        def ask(wildcards: Wildcards, input: Any, attempt: int) -> int:
            if isinstance(self._machines, Machine) and self._workflow.non_local_exec:
                raise WisecrackError(NO_FACTS)
            return int(getattr(needs(self._load(wildcards, input), self._machines, attempt), name))

        return ask

    def _load(self, wildcards: Wildcards, inputs: Any) -> Load:
        servers, weights = [], []
        for table in dict.fromkeys(path for path in map(Path, inputs) if path.parent.name == "checkpoints"):
            model = self._settings.models.get(table.stem)  # a CBART that we train is not among them
            if model and model.server:
                servers.append(model.server)
            else:
                doubled = bool(model and model.precision == "float32")
                weights.append(_weights_mb(table, file_stamp(table)) * (1 + doubled))
        adapter = self._settings.adapters.get(wildcards.get("adapter"))
        tunes_fully = self._work == "training" and (adapter is None or adapter.training.tune == "full")
        return Load(self._work, sum(weights) if weights else None, tunes_fully, tuple(servers))


@cache
def _weights_mb(table: Path, _stamp: str) -> float:
    """By the files' size. Snakemake asks again once the model is downloaded."""
    if not table.exists():
        return 0
    from pyarrow.parquet import ParquetFile

    place = Path(ParquetFile(table).read()["path"][0].as_py())
    files = [*place.glob("*.safetensors")] or [*place.glob("*.bin")] or [place]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6
