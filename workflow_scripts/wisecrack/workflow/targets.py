"""Refuses a target that no rule makes, and names the nearest one."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from snakemake.cli import get_argument_parser
from snakemake.io import WILDCARD_REGEX

_ALTERNATIVES = re.compile(r"(?:[\w/|-]|\\\W)+")


def check_targets(workflow: Any) -> None:
    """For the Snakefile, after its last rule. A workflow that imports it has other targets too."""
    if workflow.is_main_process and workflow.modifier.is_main_snakefile():
        for target in _asked_for():
            _check(target, list(workflow.rules))


def _asked_for() -> list[str]:
    """Snakemake tells the workflow its targets only once the Snakefile has been read."""
    program = Path(sys.argv[0])
    if "snakemake" not in (program.name, program.parent.name):  # called through its Python API
        return []
    return list(get_argument_parser().parse_known_args(sys.argv[1:])[0].targets)


def _check(target: str, rules: Sequence[Any]) -> None:
    path = os.path.relpath(target)
    if Path(path).exists() or any(rule.name == target or rule.is_producer(path) for rule in rules):
        return
    files = sorted({name for rule in rules for output in rule.output for name in _expanded(str(output))})
    names = [rule.name for rule in rules if not rule.has_wildcards()]
    # The folder that all files share would make any two of them look alike.
    known = {name.removeprefix("results/"): name for name in [*files, *names]}
    nearest = get_close_matches(path.rpartition("results/")[2], known, n=1)
    advice = f"did you mean {known[nearest[0]]}?" if nearest else "--list-target-rules lists the targets"
    sys.exit(f"Error: no rule makes {target}; {advice}")


def _expanded(pattern: str) -> Iterator[str]:
    """The files that an output stands for, if each wildcard is held to a list of names."""
    if not (wildcard := WILDCARD_REGEX.search(pattern)):
        yield pattern
    elif _ALTERNATIVES.fullmatch(constraint := wildcard["constraint"] or ""):
        for name in re.sub(r"\\(.)", r"\1", constraint).split("|"):
            yield from _expanded(pattern[: wildcard.start()] + name + pattern[wildcard.end() :])
