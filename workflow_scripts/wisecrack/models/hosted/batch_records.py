"""The record on disk of each batch that is not yet collected, with the money held for it."""

import uuid
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from wisecrack.data.atomic import replacing
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.ledger import Ledger, Reservation


class BatchRecord(BaseModel):
    reservation: Reservation = Field(validation_alias=AliasChoices("reservation", "hold"))
    calls: dict[str, Usage]  # the worst case of each, by its key
    file_id: str | None = None  # None until the upload is complete
    batch_id: str | None = None  # None until the server has been seen to hold the batch


class BatchRecords:
    """Those of one model on one account. A job holds `lock` while it reads or changes them."""

    def __init__(self, cache: Path, account: Any, ledger: Ledger) -> None:
        self._folder = Store(cache, "batches").path(account)
        self._ledger = ledger
        self.lock = FileLock(self._folder / "lock")

    def all(self) -> list[BatchRecord]:
        return [_read(path) for path in sorted(self._folder.glob("*.json"))]

    def open(self, step: str, model: str, calls: dict[str, Usage]) -> BatchRecord:
        reservation = Reservation(uuid.uuid4().hex, step, model, sum(calls.values(), Usage()), is_batch=True)
        record = BatchRecord(reservation=reservation, calls=calls)
        self.save(record)  # first, because a reservation without a record could never be released
        self._ledger.reserve(reservation)
        return record

    def save(self, record: BatchRecord) -> None:
        with replacing(self.path(record)) as draft:
            draft.write_text(record.model_dump_json(), encoding="utf-8")

    def is_open(self, record: BatchRecord) -> bool:
        return self.path(record).exists()

    def close(self, record: BatchRecord, used: Usage) -> None:
        self._ledger.settle(record.reservation, used)
        self.path(record).unlink()

    def path(self, record: BatchRecord) -> Path:
        return self._folder / f"{record.reservation.name}.json"


def _read(path: Path) -> BatchRecord:
    try:
        return BatchRecord.model_validate_json(path.read_bytes())
    except ValidationError:
        raise WisecrackError(
            f"the record of an open batch is damaged; delete {path} to send its calls again, at a cost"
        ) from None
