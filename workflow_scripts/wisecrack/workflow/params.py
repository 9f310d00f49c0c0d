"""A rule's params, written so that Snakemake notices every change and can say which it was.

Snakemake compares only the values of params, as a set, and passes over paths and objects. So each param
is a string such as `beta: 50`, with its name and then its value as JSON.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from wisecrack.data.sources import Tracked
from wisecrack.errors import WisecrackError

Wildcards = Any
# What a rule may give for a value: itself, or a function of the job's wildcards.
type Late[T] = T | Callable[[Wildcards], T]


def value_of[T](late: Late[T], wildcards: Wildcards) -> T:
    with refusing():
        return late(wildcards) if callable(late) else late


def by(wildcard: str, function: Callable[[str], Any] = str) -> Callable[[Wildcards], Any]:
    """A wildcard's value, or a function of it."""
    return lambda wildcards: later(function, wildcards[wildcard])(wildcards)


def later[T](function: Callable[..., T], *arguments: Any) -> Callable[[Wildcards], T]:
    """A value that is worked out only if the rule is needed, and so can stop no other target."""

    def value(_: Wildcards) -> T:
        with refusing():
            return function(*arguments)

    return value


def fact_of(late: Late[Any], attribute: str) -> Callable[[Wildcards], Any]:
    return lambda wildcards: getattr(value_of(late, wildcards), attribute)


def tracked(path: Path | None) -> Late[Tracked | None]:
    """A file outside results/, as a param that changes with its content."""
    return later(Tracked.of, path) if path else None


def params(**values: Late[Any]) -> dict[str, Callable[[Wildcards], str]]:
    def param(name: str) -> Callable[[Wildcards], str]:
        def text(wildcards: Wildcards) -> str:
            value = to_jsonable_python(value_of(values[name], wildcards))
            return f"{name}: {json.dumps(value, sort_keys=True).removesuffix('.0')}"

        return text

    # Snakemake keeps params in a list, and refuses a name such as `count` that hides one of its methods.
    return {f"{name}_" if hasattr(list, name) else name: param(name) for name in values}


def read_params(given: Mapping[str, str]) -> tuple[str, str, Path, dict[str, Any]]:
    """The step, the digest of its code, the cache, and the step's own settings."""
    pairs = (text.split(": ", 1) for text in given.values())
    values = {name: json.loads(value) for name, value in pairs if name not in ("watched", "shard")}
    return values.pop("step"), values.pop("code"), Path(values.pop("cache")), values


@contextmanager
def refusing() -> Iterator[None]:
    """Snakemake would bury an exception's message in a traceback, so a fault ends the process."""
    try:
        yield
    except WisecrackError as error:
        sys.exit(f"Error: {error}")


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"
