"""Runs one job: sets its process up, calls its step, and logs what goes wrong."""

import gc
import importlib
import logging
import os
import re
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from wisecrack.data.atomic import sweep_drafts
from wisecrack.errors import WisecrackError
from wisecrack.kept import keeping, let_go, return_freed_memory
from wisecrack.models.gpus import own_gpus
from wisecrack.progress import job_title, tally
from wisecrack.workflow import worker
from wisecrack.workflow.orphans import end_with_snakemake, end_with_the_command
from wisecrack.workflow.params import read_params

GPU_LOCKS = Path(".snakemake", "gpus")
RAN_FOR = "ran for %.1f s, and found %d of %d results in the cache"

log = logging.getLogger("wisecrack")


def run_job(snakemake: Any) -> NoReturn:
    """Takes the object that Snakemake gives to a script."""
    prepare_process(snakemake.threads)
    status = _logged(snakemake, _run_or_hand_over)
    # The outputs are closed and the log is not buffered. Taking torch down would cost another second.
    sys.stderr.flush()
    os._exit(status)


def _run_or_hand_over(snakemake: Any) -> int:
    end_with_snakemake()
    if _models_of(snakemake) and (address := os.environ.get(worker.ADDRESS)):
        return worker.hand_over(snakemake, address)
    return _run(snakemake, imports=time.process_time())


def _be_the_worker() -> NoReturn:
    loaded: dict[str, Any] = {}
    last: set[str] = set()

    def run(snakemake: Any) -> int:
        nonlocal last
        # A model stays loaded only while one job after another names it.
        if last <= _models_of(snakemake):
            return_freed_memory()
        else:
            let_go(loaded)
        last = _models_of(snakemake)
        return _logged(snakemake, _run)

    with suppress(KeyboardInterrupt), keeping(loaded):
        prepare_process(os.cpu_count() or 1)
        end_with_the_command()
        worker.serve(run)
    os._exit(128 + signal.SIGINT)


def _models_of(snakemake: Any) -> set[str]:
    return {path.name for path in map(Path, snakemake.input) if path.parent.name == "checkpoints"}


def _logged(snakemake: Any, run: Callable[[Any], int]) -> int:
    """Gives the job's exit status."""
    log_file = snakemake.log[0]
    log.setLevel(logging.DEBUG)
    log.propagate = False
    job_title.set(re.sub(r"^.*?logs/(shards/[^/]+/)?|\.log$", "", log_file))
    try:
        log.handlers = [_Log(log_file)]
        return run(snakemake)
    except KeyboardInterrupt:
        os._exit(128 + signal.SIGINT)
    except (WisecrackError, OSError) as error:
        log.error("%s", error)
    except Exception as error:
        log.exception("%s failed with %r; see %s", job_title.get(), error, Path(log_file).absolute())
    return 1


def _run(snakemake: Any, imports: float = 0) -> int:
    """`imports` is the seconds that the job has taken so far."""
    started, busy = time.monotonic() - imports, time.process_time() - imports
    tally.clear()
    if _models_of(snakemake):
        # An earlier job has downloaded the models, so this one can run on a node without a network.
        os.environ["HF_HUB_OFFLINE"] = "1"
    with own_gpus(snakemake.resources.get("gpu", 0), GPU_LOCKS):
        _call_step(snakemake)
    log.debug("took %.1f s of CPU and %d MB", time.process_time() - busy, _peak_mb())
    log.debug(RAN_FOR, time.monotonic() - started, tally["cached"], tally["needed"])
    return 0


def _call_step(snakemake: Any) -> None:
    # Only now, because numpy and polars size their thread pools as they load.
    from pydantic import ConfigDict, validate_call

    from wisecrack.data.job import Job
    from wisecrack.data.store import LAYOUT

    step, code, cache, settings = read_params(dict(snakemake.params.items()))
    for folder in (cache / LAYOUT, Path("results")):
        sweep_drafts(folder)
    module, _, name = step.rpartition(".")
    inputs, outputs = dict(snakemake.input.items()), dict(snakemake.output.items())
    job = Job(step, settings, code, cache, inputs, outputs, snakemake.wildcards.get("shard"))
    function = getattr(importlib.import_module(f"wisecrack.{module}"), name)
    validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)(job, **settings)


def prepare_process(threads: int) -> None:
    # A scheduler's notice is a Ctrl-C: the answers to calls in flight are still kept.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ[f"{library}_NUM_THREADS"] = str(min(threads, os.process_cpu_count() or 1))
    # Threads that spin while they wait make a step many times slower when anything else is running.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # A few microseconds of it, though, bridge the gaps between a layer's kernels.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Importing torch makes millions of lasting objects, and collecting among them doubles the wait.
    gc.set_threshold(200_000, 50, 50)


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


class _Log(logging.Handler):
    """The closing summary repeats warnings and errors from this file, where they cannot scroll away."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = Path(path)
        self._path.touch()

    def emit(self, record: logging.LogRecord) -> None:
        try:
            with self._path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                print(record.levelname, self.format(record), file=file)
        except OSError:  # a full disk must not hide the line that says so
            if record.levelno >= logging.WARNING:
                print(f"{record.levelname.capitalize()}: {record.getMessage()}", file=sys.stderr)


if __name__ == "__main__":
    _be_the_worker()
