"""Lets a process that lives on keep its models loaded. A job of the workflow keeps nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_shelf: ContextVar[dict[str, Any] | None] = ContextVar("shelf", default=None)


@contextmanager
def keeping(shelf: dict[str, Any]) -> Iterator[None]:
    token = _shelf.set(shelf)
    try:
        yield
    finally:
        _shelf.reset(token)


def kept(key: Any, make: Callable[[], T]) -> T:
    """Within `keeping`, what was made for a key with this `repr` before. Elsewhere, always a new one."""
    shelf = _shelf.get()
    if shelf is None:
        return make()
    if repr(key) not in shelf:
        shelf[repr(key)] = make()
    found: T = shelf[repr(key)]
    return found
