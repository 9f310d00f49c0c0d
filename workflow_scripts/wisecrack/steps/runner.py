"""Runs one job in a fresh process: sets it up, calls its step, and logs what goes wrong."""

import gc
import importlib
import json
import logging
import os
import re
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.progress import job_title

log = logging.getLogger("wisecrack")


def run_job(
    description: str,
    inputs: Mapping[str, str | Sequence[str]],
    outputs: Mapping[str, str],
    log_file: str,
    threads: int,
) -> None:
    """`description` is a job from `wisecrack.planning.stage`."""
    _prepare_process(threads)
    _log_to(Path(log_file))
    job_title.set(re.sub(r"^.*?logs/(shards/[^/]+/)?|\.log$", "", log_file))

    try:
        _call_step(json.loads(description), inputs, outputs)
    except KeyboardInterrupt:
        os._exit(128 + signal.SIGINT)
    except (WisecrackError, OSError) as error:
        log.error("%s", error)
        sys.exit(1)
    except Exception as error:
        log.exception("%s failed with %r; see %s", job_title.get(), error, log_file)
        sys.exit(1)
    # The outputs are closed and the log flushes each line. Taking torch down would cost another second.
    sys.stderr.flush()
    os._exit(0)


def _call_step(
    fields: dict[str, Any], inputs: Mapping[str, str | Sequence[str]], outputs: Mapping[str, str]
) -> None:
    # Only now, because numpy and polars size their thread pools as they load.
    from pydantic import ConfigDict, validate_call

    from wisecrack.steps.job import Job

    cache = Path(fields["cache"])
    job = Job(fields["step"], fields["settings"], fields["code"], cache, inputs, outputs, fields["shard"])
    step = importlib.import_module(f"wisecrack.steps.{job.step}")
    validate_call(config=ConfigDict(arbitrary_types_allowed=True))(step.run)(job, **job.settings)


def _prepare_process(threads: int) -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ[f"{library}_NUM_THREADS"] = str(min(threads, cores))
    # Threads that spin while they wait make a step many times slower when anything else is running.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # A few microseconds of it, though, bridge the gaps between a layer's kernels.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Importing torch makes millions of lasting objects, and collecting among them doubles the wait.
    gc.set_threshold(200_000, 50, 50)


def _log_to(path: Path) -> None:
    """The closing summary repeats warnings and errors from there, where they cannot scroll away."""
    file = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(levelname)s %(message)s"))
    log.addHandler(file)
    log.setLevel(logging.DEBUG)
    log.propagate = False
