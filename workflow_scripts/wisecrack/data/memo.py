"""Computes each of many small results once, and keeps it in the cache."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from wisecrack.data.store import Store, digest
from wisecrack.progress import progress

Item = TypeVar("Item")


def remembered(
    store: Store,
    items: Sequence[Item],
    key_of: Callable[[Item], Any],
    compute: Callable[[list[Item]], Iterable[Any]],
    unit: str = "picture",
) -> list[Any]:
    """Each item's JSON result. `compute` gets only the missing items, if any, and yields in their order.

    A result is stored as soon as it is yielded, so an interruption loses only the batch in hand.
    """
    keys = [digest(key_of(item)) for item in items]
    distinct = dict(zip(keys, items, strict=True))
    results = {key: store.read_json(key) for key in distinct}
    if missing := [key for key, result in results.items() if result is None]:
        computed = progress(compute([distinct[key] for key in missing]), len(missing), unit)
        for key, result in zip(missing, computed, strict=True):
            store.write_json(key, result)
            results[key] = result
    return [results[key] for key in keys]
