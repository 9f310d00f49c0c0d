"""Progress bars, named after the job that shows them."""

import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

job_title: ContextVar[str] = ContextVar("job_title", default="")


def progress(items: Iterable[T], total: int, unit: str = "picture") -> Iterator[T]:
    """Yield the items under a bar. Quick work shows none, and a log file gets few updates."""
    seconds = 0.5 if sys.stderr.isatty() else 15
    yield from tqdm(items, job_title.get(), total, unit=unit, delay=2 * seconds, mininterval=seconds)
