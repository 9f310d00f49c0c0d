"""Progress bars, named after the job that shows them."""

import sys
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

# tqdm's own lock is a named semaphore, which Python reports as leaked when a job ends by os._exit.
tqdm.set_lock(threading.RLock())

job_title: ContextVar[str] = ContextVar("job_title", default="")
# The results that this process has `needed`, and how many of them it found `cached`.
tally: Counter[str] = Counter()


def progress_bar(total: int, unit: str = "picture") -> "tqdm[Any]":
    """Quick work shows no bar, and a log file gets few updates."""
    wait = 0.5 if sys.stderr.isatty() else 15
    # Results come in batches, so only the rate since the start foretells the end.
    return tqdm(
        desc=job_title.get(),
        total=total,
        unit=unit,
        delay=wait,
        mininterval=wait,
        miniters=1,
        smoothing=0,
        leave=False,
    )


def progress[T](items: Iterable[T], total: int, unit: str = "picture") -> Iterator[T]:
    with progress_bar(total, unit) as bar:
        for item in items:
            yield item
            bar.update()
