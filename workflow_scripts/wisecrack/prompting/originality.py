"""Tells a line that the writer lifted from what it was trained on."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from wisecrack.prompting.flaws import words

CAPTIONS_FILE = "captions.jsonl"
RUN = 3
LIFTED_SHARE = 0.5


class LearnedLines:
    def __init__(self, lines: Iterable[str]) -> None:
        self._lines_with: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, line in enumerate(lines):
            for run in _runs(line):
                self._lines_with[run].append(number)

    @classmethod
    def of(cls, adapter: Path) -> Self:
        path = adapter / CAPTIONS_FILE
        scenes = path.read_text(encoding="utf-8").splitlines() if path.is_file() else []
        return cls(line for scene in scenes for line in json.loads(scene)["captions"])

    def has(self, caption: str) -> bool:
        """Whether one learned line holds over half of the caption's runs of three words."""
        runs = _runs(caption)
        shared = Counter(number for run in runs for number in self._lines_with.get(run, ()))
        return max(shared.values(), default=0) > LIFTED_SHARE * len(runs)


def _runs(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return {tuple(found[start : start + RUN]) for start in range(max(len(found) - RUN, 0) + 1)}
