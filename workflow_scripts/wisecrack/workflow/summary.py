"""The last lines of a run: the table, what failed, and what the jobs warned of."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from wisecrack.models.hosted.ledger import has_spent_since, ledger_length
from wisecrack.streams import escape_what_cannot_be_printed

RESULTS = Path("results")
# A file's clock is coarser than the process's.
CLOCK_SLACK = 0.05


class Summary:
    """Speaks only of the files that were written after it was made."""

    def __init__(self, cache: Path, results: Path = RESULTS) -> None:
        self._cache = cache
        self._results = results
        self._ledger_before = ledger_length(cache)
        self._started = time.time() - CLOCK_SLACK

    def print_success(self) -> None:
        from wisecrack.data.artifacts import read_artifact
        from wisecrack.report.terminal import print_costs, print_failures, print_scores
        from wisecrack.report.verdicts import print_verdicts

        escape_what_cannot_be_printed()
        self._record_spending()
        if captions := [
            *self._written("captions/*.parquet"),
            *self._written("sarcasm/captions/*.parquet"),
        ] or self._written("images.parquet"):
            print_failures([read_artifact(path) for path in captions])
        self.repeat("WARNING")
        for path in self._written("cost*.csv"):
            print_costs(read_artifact(path), path)
        verdicts = {*self._written("judge.parquet"), *self._written("funniness.parquet")}
        for path in [*self._written("table[12].parquet"), *self._written("sarcasm/table1.parquet")]:
            print_scores(table := read_artifact(path), path.with_suffix(".csv"))
            if "win_rate" in table.columns:  # which never goes without what is known of its judge
                verdicts.add(self._results / "funniness.parquet")
        for path in sorted(verdicts):
            print_verdicts(read_artifact(path))

    def print_failure(self) -> None:
        with suppress(OSError):  # the failure may be a full disk
            self._record_spending()
        self.repeat("WARNING")
        self.repeat("ERROR")

    def has_spent(self) -> bool:
        return has_spent_since(self._ledger_before, self._cache, self._results.parent)

    def logged(self, level: str) -> list[str]:
        logs = (path.read_text(encoding="utf-8").splitlines() for path in self._written("logs/**/*.log"))
        lines = (line for log in logs for line in log if line.startswith(f"{level} "))
        return list(dict.fromkeys(line.removeprefix(f"{level} ") for line in lines))

    def _record_spending(self) -> None:
        """No rule can do this: a run that fails has spent money too."""
        if self.has_spent():
            from wisecrack.report.costs import write_spending

            write_spending(self._cache, self._results / "cost.csv", self._results.parent)

    def repeat(self, level: str) -> None:
        for message in self.logged(level):
            print(f"{level.capitalize()}: {message}", file=sys.stderr)

    def _written(self, pattern: str) -> list[Path]:
        return sorted(path for path in self._results.glob(pattern) if path.stat().st_mtime >= self._started)
