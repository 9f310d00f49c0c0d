"""Puts Snakemake's records in order after a failure or a kill, so that the same command carries on."""

import json
import os
import shutil
from base64 import urlsafe_b64decode
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from wisecrack.data.atomic import replacing
from wisecrack.data.liveness import join_the_living

STATE = Path(".snakemake")
LOST = ["a lost input"]


def recover(workflow: Any) -> None:
    """It changes nothing while another run is alive here, nor in a workflow that imports this one."""
    if workflow.is_main_process:
        join_the_living(Records(workflow).mend if workflow.modifier.is_main_snakefile() else None)


class Records:
    """Those of our own outputs. Another Snakefile may be at work in the same folder."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    def mend(self) -> None:
        if not self._workflow.output_settings.dryrun:
            self._unlock()
            self._forget_unfinished()
        self._outdate_dependents()

    def _unlock(self) -> None:
        locks = STATE.glob("locks/*.output.lock")
        if all(self._is_ours(output) for lock in locks for output in lock.read_text().splitlines()):
            shutil.rmtree(STATE / "locks", ignore_errors=True)

    def _forget_unfinished(self) -> None:
        """Snakemake's `--rerun-incomplete` misses the jobs that come after a checkpoint."""
        records = _by_output("metadata")
        for output, marker in _by_output("incomplete").items():
            if self._is_ours(output):
                for path in filter(None, (Path(output), records.get(output), marker)):
                    path.unlink(missing_ok=True)

    def _outdate_dependents(self) -> None:
        """A failed job's output is gone, and Snakemake would take what its earlier output fed for current."""
        exists = cache(os.path.exists)
        for output, path in _by_output("metadata").items():
            with suppress(ValueError):  # Snakemake passes over a damaged record too
                record = json.loads(path.read_bytes())
                inputs = record.get("input") or []
                if inputs != LOST and not all(map(exists, inputs)) and self._is_ours(output):
                    # To Snakemake the job's inputs have now changed, so it makes them and runs the job.
                    with replacing(path) as draft:
                        draft.write_text(json.dumps(record | {"input": LOST}), encoding="utf-8")

    def _is_ours(self, output: str) -> bool:
        return any(rule.is_producer(output) for rule in self._workflow.rules)


def _by_output(kind: str) -> dict[str, Path]:
    """A record's name is its output's path in base 64."""
    records = {}
    for path in (STATE / kind).glob("[!.@]*"):
        with suppress(ValueError):  # a stray file
            records[urlsafe_b64decode(path.name).decode()] = path
    return records
