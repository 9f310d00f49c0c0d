"""The spending ledger: a journal that all jobs append to, so that one cap holds for them together.

A call reserves its worst case before it is sent, and settles for what it used. Each process reads only
the lines that are new to it. The journal is locked before each read and closed after each write,
which is what a network file system needs to show one machine's lines to the next.
Each line names its working folder: the cap counts them all, and a folder reports only its own.
"""

import json
import os
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from filelock import BaseFileLock, FileLock, Timeout, lock_descriptor

from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.estimate import Usage

SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Reservation:
    """Money set aside for a call, or for a batch of them."""

    name: str
    step: str
    model: str
    worst: Usage
    is_batch: bool = False  # which runs on when its process dies, and is settled by a later one


def ledger_file(cache: Path) -> Path:
    return Store(cache, "spending").folder / "ledger.jsonl"


class Ledger:
    def __init__(self, cache: Path, cap: float, folder: Path = Path()) -> None:
        self._cap = cap
        self._file = ledger_file(cache)
        self._folder = _folder_name(cache, folder)
        self._holds_cache = not Path(self._folder).is_absolute()
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._thread_lock = threading.Lock()
        self._bytes_read = 0
        self._name = uuid.uuid4().hex
        # Held from the first reservation on. The system frees it when the process dies, on any machine.
        self._liveness_lock = self._liveness_lock_of(self._name)
        self._open: dict[str, tuple[Reservation, str]] = {}  # each with the name of the ledger that made it
        self._payers: dict[str, str | None] = {}  # the working folder of each open reservation
        self._settled_batches: set[str] = set()
        self._spent = 0.0
        self._totals: dict[tuple[str, str], Usage] = defaultdict(Usage)

    def reserve(self, reservation: Reservation) -> None:
        """Wait while calls in flight leave no room, and raise if there would be none without them."""
        while reservation.worst.cost:
            with self._journal() as journal:
                if not self._liveness_lock.is_locked:
                    self._liveness_lock.acquire()
                if self._spent + self._held() + reservation.worst.cost <= self._cap:
                    self._append(journal, "reserve", reservation, reservation.worst)
                    return
                self._settle_orphans(journal)
                self._check_cap(reservation)
            time.sleep(SECONDS_BETWEEN_LOOKS)

    def settle(self, reservation: Reservation, used: Usage) -> None:
        """Put what was used in the reservation's place. A batch counts once, however often it is settled."""
        with self._journal() as journal:
            if reservation.name not in self._settled_batches:
                self._append(journal, "settle", reservation, used)

    def totals(self) -> dict[tuple[str, str], Usage]:
        """What this working folder has spent, by step and model."""
        with self._journal() as journal:
            self._settle_orphans(journal)
            return {account: used for account, used in self._totals.items() if used.requests}

    def _held(self) -> float:
        return sum(reservation.worst.cost for reservation, _ in self._open.values())

    def _check_cap(self, wanted: Reservation) -> None:
        in_batches = sum(
            reservation.worst.cost for reservation, _ in self._open.values() if reservation.is_batch
        )
        if self._spent + in_batches + wanted.worst.cost > self._cap:
            held = f", ${in_batches:.4f} is held for batches" if in_batches else ""
            raise WisecrackError(
                f"spending_cap of ${self._cap:g} reached: ${self._spent:.4f} is spent{held}, and "
                f"the next request may cost ${wanted.worst.cost:.4f}; raise the cap and run again to carry on"
            )

    def _settle_orphans(self, journal: BinaryIO) -> None:
        """What a killed process had sent may well be billed, and nobody will learn for how much."""
        calls = [
            (reservation, owner) for reservation, owner in self._open.values() if not reservation.is_batch
        ]
        dead = {owner for owner in {owner for _, owner in calls} if not self._is_alive(owner)}
        for reservation, owner in calls:
            if owner in dead:
                self._append(journal, "settle", reservation, reservation.worst)

    def _is_alive(self, owner: str) -> bool:
        if owner != self._name:
            with suppress(Timeout), self._liveness_lock_of(owner).acquire(blocking=False):
                return False
        return True

    def _liveness_lock_of(self, owner: str) -> BaseFileLock:
        return FileLock(self._file.parent / "jobs" / owner, thread_local=False)

    @contextmanager
    def _journal(self) -> Iterator[BinaryIO]:
        with self._thread_lock, self._file.open("a+b") as journal:
            lock_descriptor(journal.fileno(), poll_interval=0.002)  # until it is closed
            journal.seek(self._bytes_read)
            for line in journal:
                self._bytes_read += len(line)
                with suppress(ValueError, KeyError, TypeError):  # a line that is cut short or damaged
                    self._enter(json.loads(line))
            yield journal

    def _append(self, journal: BinaryIO, action: str, reservation: Reservation, usage: Usage) -> None:
        # The folder that sent a call pays for it, whichever settles it.
        folder = self._payers.get(reservation.name, self._folder)
        entry = (
            {"action": action, "owner": self._name, "folder": folder}
            | vars(reservation)
            | {"usage": vars(usage)}
        )
        del entry["worst"]
        # The line break comes first, so that a line that was cut short cannot spoil this one.
        self._bytes_read += journal.write(b"\n" + json.dumps(entry).encode())
        self._enter(entry)

    def _enter(self, entry: dict[str, Any]) -> None:
        name, step, model, usage = entry["name"], entry["step"], entry["model"], Usage(**entry["usage"])
        folder = entry.get("folder")
        if entry["action"] == "reserve":
            self._payers[name] = folder
            self._open[name] = Reservation(name, step, model, usage, entry["is_batch"]), entry["owner"]
            return
        self._open.pop(name, None)
        self._payers.pop(name, None)
        self._spent += usage.cost
        # The lines of earlier releases name no folder.
        if folder == self._folder or (folder is None and self._holds_cache):
            self._totals[step, model] += usage
        if entry["is_batch"]:
            self._settled_batches.add(name)


def _folder_name(cache: Path, folder: Path) -> str:
    """A folder that holds its cache is named from there, so that it can be moved."""
    cache, folder = cache.resolve(), folder.resolve()
    return os.path.relpath(folder, cache) if cache.is_relative_to(folder) else str(folder)


def ledger_length(cache: Path) -> int:
    return ledger_file(cache).stat().st_size if ledger_file(cache).exists() else 0


def has_spent_since(length: int, cache: Path, folder: Path = Path()) -> bool:
    """Whether a working folder has made calls since `ledger_length` gave this."""
    if ledger_length(cache) <= length:
        return False
    mark = f'"folder": {json.dumps(_folder_name(cache, folder))}'.encode()
    with ledger_file(cache).open("rb") as journal:
        journal.seek(length)
        return any(mark in line for line in journal)


def spending(cache: Path, folder: Path = Path()) -> list[dict[str, Any]]:
    """What one working folder has spent: a row for each step and model, with the fields of `Usage`."""
    totals = Ledger(cache, 0, folder).totals()
    return [{"step": step, "model": model} | vars(totals[step, model]) for step, model in sorted(totals)]
