"""Computes each of many small results once, and keeps it in the cache."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from wisecrack.data.store import Store, digest
from wisecrack.progress import progress, tally


def read_or_compute[Item, Result](
    items: Sequence[Item],
    key_of: Callable[[Item], str],
    read: Callable[[str, Item], Result | None],
    compute: Callable[[list[Item]], Iterable[tuple[int, Result]]],
    write: Callable[[str, Item, Result], None],
    unit: str = "picture",
) -> list[Result]:
    """Each item's result. `compute` gets only the missing items, if any, and yields places and results.

    A result is written as soon as it is yielded, so an interruption loses only the batch in hand.
    """
    keys = [key_of(item) for item in items]
    distinct = dict(zip(keys, items, strict=True))
    results = {key: found for key, item in distinct.items() if (found := read(key, item)) is not None}
    tally.update(needed=len(distinct), cached=len(results))
    if missing := [key for key in distinct if key not in results]:
        for place, result in progress(compute([distinct[key] for key in missing]), len(missing), unit):
            key = missing[place]
            write(key, distinct[key], result)
            results[key] = result
    return [results[key] for key in keys]


def remembered[Item](
    store: Store,
    items: Sequence[Item],
    key_of: Callable[[Item], Any],
    compute: Callable[[list[Item]], Iterable[Any]],
    unit: str = "picture",
) -> list[Any]:
    """The same for JSON results, which `compute` yields in the order of its items."""
    return read_or_compute(
        items,
        lambda item: digest(key_of(item)),
        lambda key, _: store.read_json(key),
        lambda missing: enumerate(compute(missing)),
        lambda key, _, result: store.write_json(key, result),
        unit,
    )
