"""Tells whether any run or job is alive in the working folder, however the last one ended."""

import fcntl
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

LOCK = Path(".snakemake", "wisecrack.lock")


def join_the_living(if_alone: Callable[[], None] | None = None, lock: Path = LOCK) -> None:
    """This process counts as alive until it ends. `if_alone` is called first, if no other is."""
    # On a full disk, or one without locks, Snakemake's own ways remain.
    with suppress(OSError):
        lock.parent.mkdir(exist_ok=True)
        held = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)  # never closed
        if if_alone:
            with suppress(OSError):  # above all, that another process holds it
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if_alone()
        fcntl.flock(held, fcntl.LOCK_SH)


def outlive(lock: Path) -> None:
    """Wait until every process that joined this lock has ended."""
    with suppress(OSError), lock.open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
