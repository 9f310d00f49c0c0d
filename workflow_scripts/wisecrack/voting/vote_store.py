"""The votes: one SQLite file, to which they are only ever added."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.voting.ballots import Answer, Ballot, Vote
from wisecrack.voting.tasks import Task

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS votes (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    rater TEXT NOT NULL, task TEXT NOT NULL, picture TEXT NOT NULL, captions TEXT NOT NULL,
    answer TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS votes_by_rater ON votes (task, rater, picture);
CREATE TABLE IF NOT EXISTS exported (
    question TEXT PRIMARY KEY, task TEXT NOT NULL, picture TEXT NOT NULL, captions TEXT NOT NULL
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_COLUMNS = "rater, task, picture, captions, answer"
_ADD = f"INSERT INTO votes ({_COLUMNS}) SELECT ?, ?, ?, ?, ?"
_ADD_UNSEEN = f"{_ADD} WHERE NOT EXISTS (SELECT 1 FROM votes WHERE ({_COLUMNS}) = (?, ?, ?, ?, ?))"
_WAIT_SECONDS = 60


class VoteStoreError(WisecrackError):
    """The votes cannot be read or written. The message holds a path, so it is not for raters."""


class VoteStore:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "votes.sqlite"
        # SQLite makes rivals poll. Within one process they can queue.
        self._turn = threading.Lock()

    def create(self) -> None:
        """Make the file, unless it is there."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction("rwc") as database:
            if not self._version(database):
                database.executescript(_SCHEMA)

    def add(self, vote: Vote) -> None:
        """When this returns, the vote is on the disk."""
        with self._transaction() as database:
            database.execute(_ADD, _row(vote))

    def add_unseen(self, votes: Iterable[Vote]) -> int:
        """Add, all or none, the votes that were never stored, and count them."""
        with self._transaction() as database:
            return database.executemany(_ADD_UNSEEN, (_row(vote) * 2 for vote in votes)).rowcount

    def votes(self, task: Task, rater: str | None = None) -> list[Vote]:
        """Oldest first, with those that were later replaced."""
        wanted = {"task": task} if rater is None else {"task": task, "rater": rater}
        condition = " AND ".join(f"{column} = ?" for column in wanted)
        rows = self._read(f"SELECT number, {_COLUMNS} FROM votes WHERE {condition}", *wanted.values())
        return [self._vote(*row) for row in sorted(rows)]

    def note_exported(self, ballots: Iterable[Ballot]) -> None:
        """Keep what a crowd is shown, since its answers may come back after the captions have changed."""
        rows = ((ballot.id, ballot.task, ballot.picture, _texts(ballot)) for ballot in ballots)
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO exported VALUES (?, ?, ?, ?)", rows)

    def exported(self) -> dict[str, Ballot]:
        rows = self._read("SELECT question, task, picture, captions FROM exported")
        return {question: _ballot(*ballot) for question, *ballot in rows}

    def _vote(self, number: int, rater: str, task: Task, picture: str, captions: str, answer: str) -> Vote:
        try:
            return Vote(rater, _ballot(task, picture, captions), Answer.model_validate_json(answer))
        except (ValueError, WisecrackError) as error:
            raise VoteStoreError(f"{self.path}: vote number {number} is damaged") from error

    def _read(self, query: str, *values: str) -> list[tuple[Any, ...]]:
        if not self.path.exists():
            return []
        with self._transaction() as database:
            return database.execute(query, values).fetchall() if self._version(database) else []

    def _version(self, database: sqlite3.Connection) -> int:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise VoteStoreError(f"{self.path} was written by a later wisecrack; upgrade to read it")
        return version

    @contextmanager
    def _transaction(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        # Readers too open it for writing, so that they can undo a vote that a kill left half written.
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        try:
            with (
                self._turn,
                closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)) as database,
                database,
            ):
                database.execute("PRAGMA synchronous = EXTRA")
                yield database
        except sqlite3.Error as error:
            raise VoteStoreError(f"{self.path}: {error}") from error


def _row(vote: Vote) -> tuple[str, ...]:
    ballot, answer = vote.ballot, vote.answer.model_dump_json(exclude_defaults=True)
    return vote.rater, ballot.task, ballot.picture, _texts(ballot), answer


def _texts(ballot: Ballot) -> str:
    return json.dumps(ballot.captions, ensure_ascii=False)


def _ballot(task: Task, picture: str, captions: str) -> Ballot:
    return Ballot(task, picture, tuple(json.loads(captions)))
