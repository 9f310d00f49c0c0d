"""Asks Snakemake which jobs it would run and why, also beyond the checkpoints at which its dry run stops."""

import json
from ast import literal_eval
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from snakemake.common.tbdstring import TBDString

from wisecrack.report.changes import changes
from wisecrack.workflow.plan import Plan
from wisecrack.workflow.shards import GROUPS

_HIDDEN_VALUES = {"code": "code changed", "watched": "its files changed", "shard": "its pictures changed"}


@dataclass(frozen=True)
class Pending:
    job: Any  # Snakemake's
    reasons: list[str]
    waits_for: str | None  # the checkpoint that decides whether it runs


def pending_jobs(workflow: Any, plan: Plan) -> Iterator[Pending]:
    """In order. A job's files and settings can be read only until the next is taken.

    A checkpoint that has yet to run is given a stand-in for its output, and the DAG is built again.
    """
    seen: set[str] = set()
    waits_for = None
    with TemporaryDirectory() as scratch:
        while True:
            jobs = _needed(workflow)
            waiting = set(workflow.dag.bfs(workflow.dag.depending, *filter(_is_waiting, jobs)))
            for job in jobs:
                if job.output and job not in waiting and job.output[0] not in seen:
                    seen.add(job.output[0])
                    yield Pending(job, [] if waits_for else _reasons(workflow.dag, job), waits_for)
            checkpoints = workflow.globals["checkpoints"]
            undecided = (job.rule.name for job in jobs if job.is_checkpoint)
            waits_for = next((name for name in undecided if not _is_presumed(checkpoints, name)), None)
            if not waits_for:
                return
            _presume(checkpoints, waits_for, plan, Path(scratch))


def _needed(workflow: Any) -> list[Any]:
    """What `Workflow.execute` does before it schedules anything."""
    workflow._prepare_dag(
        forceall=workflow.dag_settings.forceall, ignore_incomplete=False, lock_warn_only=True, nolock=True
    )
    workflow._build_dag()
    dag, places = workflow.dag, {rule.name: place for place, rule in enumerate(workflow.rules)}
    workflow.async_run(dag.postprocess(update_needrun=False, check_initial=True))
    levels = (
        sorted(level, key=lambda job: (places[job.rule.name], list(job.output))) for level in dag.toposorted()
    )
    return [job for level in levels for job in level if dag.needrun(job)]


def _is_waiting(job: Any) -> bool:
    has_all_inputs = not any(file.flags.get("checkpoint_target") for file in job.input)
    return not has_all_inputs or any(isinstance(param, TBDString) for param in job.params)


def _is_presumed(checkpoints: Any, name: str) -> bool:
    return isinstance(getattr(checkpoints, name), SimpleNamespace)


def _presume(checkpoints: Any, name: str, plan: Plan, scratch: Path) -> None:
    """That each split is one shard which has changed, or that the last point of each search wins."""
    rule = getattr(checkpoints, name).rule

    def get(**wildcards: Any) -> SimpleNamespace:
        presumed: dict[str, Any] = dict.fromkeys(plan.study.searches, -1)
        if name == "shards":
            digests = {f"{group}-0": "unknown" for group in GROUPS[wildcards["paper"]]}
            presumed = {"shards": digests, "captions": digests, "learned": "unknown"}
        outputs = dict(rule.expand_output(wildcards)[0].items())
        index = scratch / Path(outputs["index"]).name
        index.write_text(json.dumps(presumed))
        return SimpleNamespace(output=outputs | {"index": str(index)})

    setattr(checkpoints, name, SimpleNamespace(get=get))


def _reasons(dag: Any, job: Any) -> list[str]:
    """There are none for a job that only follows another."""
    reason = dag.reason(job)
    if reason.forced:
        return ["forced"]
    if reason.incomplete_output:
        return ["left unfinished"]
    if reason.missing_output or not any(Path(file).exists() for file in job.output):
        return ["not made yet"]
    change = reason.params_changed
    newer = sorted(Path(file).stem for file in reason.updated_input - reason.updated_input_run)
    found = [
        *_changed_settings(change.only_old, change.only_new),
        *["other inputs"] * reason.input_changed,
        *["code changed"] * reason.code_changed,
        *["software changed"] * reason.software_stack_changed,
        *["Snakemake's records were lost" if name == "wisecrack" else f"{name} is newer" for name in newer],
    ]
    return list(dict.fromkeys(found))


def _changed_settings(old: Iterable[str], new: Iterable[str]) -> Iterator[str]:
    """Snakemake keeps the `repr` of each param."""
    before, after = (
        {
            name: json.loads(value)
            for name, value in sorted(literal_eval(text).split(": ", 1) for text in side)
        }
        for side in (old, new)
    )
    for key, was, now in changes(before, after):
        name, last = key.partition(".")[0], key.rpartition(".")[2]
        if name in _HIDDEN_VALUES:
            yield _HIDDEN_VALUES[name]
        else:
            is_legible = last != "sha256" and "..." not in was + now
            yield f"{key}: {was} -> {now}" if is_legible else f"{key.removesuffix('.sha256')} changed"
