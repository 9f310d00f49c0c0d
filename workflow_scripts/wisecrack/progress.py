"""Progress bars, named after the job that shows them."""

import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

job_title: ContextVar[str] = ContextVar("job_title", default="")


class Bar(tqdm):  # type: ignore[type-arg]
    """Quick work shows no bar, and a log file gets few updates."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        seconds = 0.5 if sys.stderr.isatty() else 15
        # Results come in batches, so only the rate since the start foretells the end.
        manner = {"delay": seconds, "mininterval": seconds, "miniters": 1, "leave": False, "smoothing": 0}
        super().__init__(*args, **kwargs | manner)


def progress_bar(total: int, unit: str = "picture") -> Bar:
    return Bar(desc=job_title.get(), total=total, unit=unit)


def progress(items: Iterable[T], total: int, unit: str = "picture") -> Iterator[T]:
    with progress_bar(total, unit) as bar:
        for item in items:
            yield item
            bar.update()
