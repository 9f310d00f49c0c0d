"""The forecast of a run, on one screen."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from wisecrack.models.hosted.estimate import likely_cost
from wisecrack.report.terminal import plain, print_table
from wisecrack.streams import escape_what_cannot_be_printed
from wisecrack.workflow.estimate import calls_of
from wisecrack.workflow.forecast.dag import Pending, pending_jobs
from wisecrack.workflow.forecast.downloads import Download, downloads_of
from wisecrack.workflow.forecast.timings import Timings
from wisecrack.workflow.forecast.work import Work, Workloads
from wisecrack.workflow.hosting import UNKNOWN_SIZE, dollars
from wisecrack.workflow.params import refusing
from wisecrack.workflow.plan import Plan

NAMES_WIDTH, REASONS_WIDTH = 18, 30
_UNDECIDED = {
    "shards": "shards has yet to divide the pictures. The rules that wait for it are counted with one shard "
    "for each split, and as if every picture were new.",
    "winners": "winners has yet to pick each search's best point. The rules that wait for it are counted as "
    "if the last point won.",
}


@dataclass(frozen=True)
class Foreseen:
    rule: str
    subject: str  # its method, model or adapter
    reasons: list[str]
    waits_for: str | None
    work: Work
    downloads: list[Download] | None
    seconds: float | None


def print_forecast(workflow: Any, plan: Plan) -> None:
    escape_what_cannot_be_printed()
    timings, workloads = Timings(plan.settings.cache), Workloads(plan)

    def foresee(pending: Pending) -> Foreseen:
        job = pending.job
        workloads.outdate(job)
        work = workloads.of(job)
        downloads = downloads_of(work, plan.settings.cache)
        seconds = timings.seconds(work) if downloads is None else 0
        return Foreseen(
            job.rule.name, _subject(job), pending.reasons, pending.waits_for, work, downloads, seconds
        )

    with refusing():
        jobs = [*map(foresee, pending_jobs(workflow, plan))]
    if not jobs:
        print("Nothing would run: the results are up to date.")
        return
    rules = {job.rule: [other for other in jobs if other.rule == job.rule] for job in jobs}
    print_table(pl.DataFrame([_row(rule, own) for rule, own in rules.items()]))
    print()
    _say("Download", _downloads(jobs))
    _say("Time", _time(jobs))
    _say("Cost", *_cost(jobs, plan))
    unknown = [_UNDECIDED[name] for name in dict.fromkeys(job.waits_for for job in jobs) if name]
    if workloads.is_size_unknown:
        unknown.append(
            f"The data sets have yet to be read, so time and cost are for {UNKNOWN_SIZE} pictures."
        )
    _say("Not known", *unknown)


def _subject(job: Any) -> str:
    values = [value for name, value in job.wildcards.items() if name not in ("shard", "paper", "number")]
    parts = "/".join(values).split("/")
    # A chain's table is named after its method, under the folder of its rule.
    name = "/".join(parts[1:] if job.wildcards.get("table") else parts)
    return name if len(name) <= NAMES_WIDTH else f"{name[: NAMES_WIDTH - 3]}..."


def _row(rule: str, jobs: Sequence[Foreseen]) -> dict[str, Any]:
    # A changed setting is the reason most worth seeing.
    reasons = sorted(
        (reason for job in jobs for reason in job.reasons), key=lambda reason: "->" not in reason
    )
    waiting = [f"waits for {job.waits_for}" for job in jobs if job.waits_for]
    timed = [job.seconds for job in jobs if job.seconds is not None]
    time = duration(sum(timed)) if any(timed) else ""
    return {
        "rule": rule,
        "jobs": len(jobs),
        "for": _some((job.subject for job in jobs), NAMES_WIDTH),
        "why": _some([*reasons, *waiting], REASONS_WIDTH) or "an input will change",
        "time": " + ".join(filter(None, [time, "?" * (len(timed) < len(jobs))])),
    }


def _some(names: Iterable[str], width: int) -> str:
    distinct = list(dict.fromkeys(filter(None, names)))
    shown = distinct[: 2 if len(", ".join(distinct[:2])) <= width else 1]
    return ", ".join(shown) + (f" +{len(distinct) - len(shown)}" if distinct != shown else "")


def _downloads(jobs: Sequence[Foreseen]) -> str:
    files = list(dict.fromkeys(download for job in jobs for download in job.downloads or []))
    sized = [f"{file.name} ({_bytes(file.size)})" for file in files if file.size is not None]
    unsized = [file.name for file in files if file.size is None]
    parts = [f"{_bytes(sum(file.size or 0 for file in files))}: {', '.join(sized)}."] * bool(sized)
    parts += [f"Of unknown size: {', '.join(unsized)}."] * bool(unsized)
    return " ".join(parts) or "Nothing."


def _time(jobs: Sequence[Foreseen]) -> str:
    untimed = sum(job.seconds is None for job in jobs)
    seconds = sum(job.seconds or 0 for job in jobs)
    if not seconds:
        return (
            "Not known until jobs like these have run with this cache."
            if untimed
            else "That of any downloads."
        )
    others = f", plus {untimed} job(s) of a kind not yet timed" * bool(untimed)
    return f"About {duration(seconds)}{others}, going by earlier jobs. Less if replies are cached."


def _cost(jobs: Sequence[Foreseen], plan: Plan) -> Iterator[str]:
    hosted = [(job, model) for job in jobs for model in job.work.models if model.server]
    paid = [job for job, model in hosted if model.server and model.server.is_paid]
    chained = [(job.work.pictures, job.work.asks) for job in paid if job.work.asks]
    if chained:
        cost = sum(
            count * likely_cost(each) for count, step in chained for each in calls_of(plan.study, [step])
        )
        yield f"About {dollars(cost)}, less what is cached. spending_cap is ${plan.settings.spending_cap:g}."
    if others := dict.fromkeys(job.rule for job in paid if not job.work.asks):
        yield f"These may cost money too, and have no estimate: {', '.join(others)}."
    if not paid:
        yield "Nothing."
    if places := dict.fromkeys(
        f"{model.source} at {model.server.host}" for _, model in hosted if model.server
    ):
        yield f"It would ask {', '.join(places)}."


def _say(heading: str, *sentences: str) -> None:
    if sentences:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
        line = f"{heading + ':':<11}{plain(' '.join(sentences))}"
        print(textwrap.fill(line, width, subsequent_indent=" " * 11, break_on_hyphens=False))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def _bytes(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e8 else f"{max(1, size / 1e6):.0f} MB"
