"""Puts Snakemake's records in order after a failure or a kill, so that the same command carries on."""

import fcntl
import json
import os
import shutil
from base64 import urlsafe_b64decode
from contextlib import suppress
from functools import cache
from pathlib import Path

from wisecrack.data.atomic import replacing
from wisecrack.planning.engine import Engine

STATE = Path(".snakemake")


def recover(engine: Engine) -> None:
    """It changes nothing while another run is alive here, nor in a workflow that imports this one."""
    if not engine.workflow.is_main_process:
        return
    # On a full disk, or one without locks, Snakemake's own ways remain.
    with suppress(OSError):
        STATE.mkdir(exist_ok=True)
        # Never closed: every run holds this lock, shared, until its process ends in whatever way.
        sign_of_life = os.open(STATE / "wisecrack.lock", os.O_RDWR | os.O_CREAT, 0o666)
        with suppress(OSError):  # above all, that another run holds it
            fcntl.flock(sign_of_life, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if engine.workflow.modifier.is_main_snakefile():
                shutil.rmtree(STATE / "locks", ignore_errors=True)
                _forget_unfinished()
                _outdate_dependents()
        fcntl.flock(sign_of_life, fcntl.LOCK_SH)


def _forget_unfinished() -> None:
    """Snakemake's `--rerun-incomplete` misses the jobs that come after a checkpoint."""
    records = _records("metadata")
    for output, marker in _records("incomplete").items():
        for path in filter(None, (Path(output), records.get(output), marker)):
            path.unlink(missing_ok=True)


def _outdate_dependents() -> None:
    """A failed job's output is gone, and Snakemake would take what its earlier output fed for current."""
    exists = cache(os.path.exists)
    for path in _records("metadata").values():
        with suppress(ValueError):  # Snakemake passes over a damaged record too
            record = json.loads(path.read_bytes())
            inputs = record.get("input") or []
            if lost := {name for name in inputs if not exists(name)}:
                # To Snakemake the job's inputs have now changed, so it makes them and runs the job.
                record["input"] = [name for name in inputs if name not in lost]
                with replacing(path) as draft:
                    draft.write_text(json.dumps(record), encoding="utf-8")


def _records(kind: str) -> dict[str, Path]:
    """By the result that each is about. A record's name is that path in base 64."""
    paths = (STATE / kind).glob("[!.@]*")
    named = {urlsafe_b64decode(path.name).decode(): path for path in paths}
    return {output: path for output, path in named.items() if output.startswith("results/")}
