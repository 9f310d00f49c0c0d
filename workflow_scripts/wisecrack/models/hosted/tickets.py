"""Tickets: the record on disk of each batch that is not yet collected, with the money held for it."""

import uuid
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from wisecrack.data.atomic import replacing
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.ledger import Hold, Ledger


class Ticket(BaseModel):
    hold: Hold
    calls: dict[str, Usage]  # the worst case of each, by its key
    file_id: str | None = None  # None until the upload is complete
    batch_id: str | None = None  # None until the server has been seen to hold the batch


class Tickets:
    """Those of one model on one account. A job holds `lock` while it reads or changes them."""

    def __init__(self, cache: Path, account: Any, ledger: Ledger) -> None:
        self._folder = Store(cache, "batches").path(account)
        self._ledger = ledger
        self.lock = FileLock(self._folder / "lock")

    def all(self) -> list[Ticket]:
        return [_read(path) for path in sorted(self._folder.glob("*.json"))]

    def open(self, step: str, model: str, calls: dict[str, Usage]) -> Ticket:
        hold = Hold(uuid.uuid4().hex, step, model, sum(calls.values(), Usage()), is_batch=True)
        ticket = Ticket(hold=hold, calls=calls)
        self.save(ticket)  # first, because a hold without a ticket could never be released
        self._ledger.reserve(hold)
        return ticket

    def save(self, ticket: Ticket) -> None:
        with replacing(self.path(ticket)) as draft:
            draft.write_text(ticket.model_dump_json(), encoding="utf-8")

    def is_open(self, ticket: Ticket) -> bool:
        return self.path(ticket).exists()

    def close(self, ticket: Ticket, used: Usage) -> None:
        self._ledger.settle(ticket.hold, used)
        self.path(ticket).unlink()

    def path(self, ticket: Ticket) -> Path:
        return self._folder / f"{ticket.hold.name}.json"


def _read(path: Path) -> Ticket:
    try:
        return Ticket.model_validate_json(path.read_bytes())
    except ValidationError:
        raise WisecrackError(
            f"the record of an open batch is damaged; delete {path} to send its calls again, at a cost"
        ) from None
