"""Lets a process that lives on keep its models loaded."""

import ctypes
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_loaded: ContextVar[dict[str, Any] | None] = ContextVar("loaded", default=None)


@contextmanager
def keeping(loaded: dict[str, Any]) -> Iterator[None]:
    token = _loaded.set(loaded)
    try:
        yield
    finally:
        _loaded.reset(token)


def let_go(loaded: dict[str, Any]) -> None:
    if loaded:
        loaded.clear()
        gc.collect()
    return_freed_memory()


def return_freed_memory() -> None:
    """glibc would keep gigabytes of it for itself."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def kept[T](key: Any, make: Callable[[], T]) -> T:
    """Within `keeping`, what was made for a key with this `repr` before. Elsewhere, always a new one."""
    loaded = _loaded.get()
    if loaded is None:
        return make()
    if repr(key) not in loaded:
        loaded[repr(key)] = make()
    found: T = loaded[repr(key)]
    return found
