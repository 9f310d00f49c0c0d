"""How long jobs took, kept in the cache, and from that how long a like one will take."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.gpus import visible_gpus
from wisecrack.workflow.forecast.work import Work, Workloads
from wisecrack.workflow.plan import Plan
from wisecrack.workflow.runner import RAN_FOR

_RAN_FOR = re.compile(re.sub(r"%[.\d]*[fd]", r"([\\d.]+)", RAN_FOR))


class Timings:
    def __init__(self, cache: Path) -> None:
        self._store, self._gpus = Store(cache, "timings"), len(visible_gpus())

    def record(self, work: Work, seconds: float, cached: float, needed: float) -> None:
        """A job counts only for the share of its work that it did not find in the cache."""
        if size := round(work.size * (1 - cached / (needed or 1)), 1):
            known = self._read(work)
            # A job that counts no results, such as training, may have found its whole output there.
            known[size] = seconds if needed else max(seconds, known.get(size, 0))
            self._store.write_json([work.kind, self._gpus], sorted(known.items()))

    def seconds(self, work: Work) -> float | None:
        """With nothing cached. None if no job of this kind has been timed."""
        if not (known := self._read(work)):
            return None
        nearest = min(known, key=lambda size: abs(size - work.size))
        (small, quick), (large, slow) = min(known.items()), max(known.items())
        # Two sizes far apart tell the time that each picture adds from that of loading the model.
        rate = (slow - quick) / (large - small) if large >= 2 * small and slow > quick else slow / large
        return max(
            known[nearest] + rate * (work.size - nearest), known[nearest] * min(1, work.size / nearest)
        )

    def _read(self, work: Work) -> dict[float, float]:
        return dict(self._store.read_json([work.kind, self._gpus]) or [])


def record_timings(workflow: Any, plan: Plan) -> None:
    timings, workloads = Timings(plan.settings.cache), Workloads(plan)
    for job in workflow.dag.finished_jobs:
        with suppress(OSError, WisecrackError):  # a full disk must not undo a run that has ended
            if job.log and (ran := _RAN_FOR.search(Path(job.log[0]).read_text(encoding="utf-8"))):
                timings.record(workloads.of(job), *map(float, ran.groups()))
