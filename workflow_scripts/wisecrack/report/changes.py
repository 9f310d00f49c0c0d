"""How two sets of settings differ, in few words."""

import json
from collections.abc import Iterator, Mapping
from os.path import commonprefix
from typing import Any

LONGEST_VALUE = 40
CONTEXT = 10  # characters kept before the first one that differs


def changes(before: Any, after: Any, key: str = "") -> Iterator[tuple[str, str, str]]:
    """The dotted key of each value that differs, with both values as short texts."""
    if isinstance(before, Mapping) and isinstance(after, Mapping):
        for name in {**before, **after}:
            yield from changes(before.get(name), after.get(name), f"{key}.{name}" if key else name)
    elif before != after:
        old, new = (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for value in (before, after)
        )
        is_long = max(len(old), len(new)) > LONGEST_VALUE
        start = max(0, len(commonprefix([old, new])) - CONTEXT) if is_long else 0  # noqa: RUF071
        yield key, _excerpt(old, start), _excerpt(new, start)


def _excerpt(text: str, start: int) -> str:
    end = start + LONGEST_VALUE
    return "..." * bool(start) + text[start:end] + "..." * (len(text) > end)
