"""The Batch API: half the price, for answers within a day.

A batch's record is on disk, with the id of its uploaded file, before the batch is created. So wherever a
run is killed, the next one can ask the server whether that file became a batch, and never pays twice.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO

import openai
from openai.types import Batch

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.answer_store import AnswerStore
from wisecrack.models.hosted.batch_files import ENDPOINT, OutputLine, input_files
from wisecrack.models.hosted.batch_records import BatchRecord, BatchRecords
from wisecrack.models.hosted.calls import Call, CallBuilder
from wisecrack.models.hosted.connection import FIRST_WAIT, LONGEST_WAIT, Connection
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.faults import QueueFullError, RetryableError, quoted
from wisecrack.models.hosted.parallel import unanswered_error
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Reply
from wisecrack.models.thinking import is_empty

ROUNDS = 4  # of batches, each for the calls that met a passing fault in the one before
_ENDED = {"completed", "failed", "expired", "cancelled"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batches:
    model: str
    step: str
    server: Server
    connection: Connection
    records: BatchRecords
    answers: AnswerStore

    def answer(self, builder: CallBuilder, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply]]:
        missing = {call.key: call for call in calls}
        faults: list[WisecrackError] = []
        rounds, room, waited = 0, len(missing), 0.0
        while rounds < ROUNDS:
            empty: dict[str, Reply] = {}
            before, known = len(missing), len(faults)
            with self.records.lock:
                faults += self._submit_new(builder, missing, room)
                ours = [(record, batch) for record, batch in self._running() if missing.keys() & record.calls]
            for record, batch in ours:
                ended = self._wait_for(batch)
                with self.records.lock:
                    faults += self._collect(record, ended, missing, empty)
            for key in list(missing):
                if answer := self.answers.read(key) or empty.get(key):
                    yield missing.pop(key), answer
            if not missing:
                return
            if lasting := [fault for fault in faults if not isinstance(fault, RetryableError)]:
                raise lasting[0]
            if any(isinstance(fault, QueueFullError) for fault in faults[known:]):
                # Either other batches fill the queue for now, or this one can never fit.
                room, pause = max(room // 2, 1), LONGEST_WAIT * self.server.patience
                if (waited := waited + pause * (room == 1)) > self.server.patience:
                    break
                time.sleep(pause)
            elif room < before and len(missing) < before:
                room, waited = room + room // 4 + 1, 0.0
            else:
                rounds += 1
        raise unanswered_error(
            len(missing), faults[-1] if faults else RetryableError("the batch left them out")
        )

    def collect_earlier(self, calls: Sequence[Call]) -> None:
        """For a run that no longer uses batches: take what an earlier one has paid for."""
        if not self.records.all():
            return
        wanted = {call.key: call for call in calls}
        with self.records.lock:
            running = self._running()
        for record, batch in running:
            if batch.status in _ENDED or wanted.keys() & record.calls:
                ended = self._wait_for(batch)
                with self.records.lock:
                    self._collect(record, ended, wanted, {})
            else:
                log.warning("batch %s is still running, and will be billed unless you cancel it", batch.id)

    def _submit_new(self, builder: CallBuilder, missing: dict[str, Call], room: int) -> list[WisecrackError]:
        """A fault here, such as the spending cap, is returned: what was submitted is still collected."""
        submitted: set[str] = set()
        for record, batch in self._running():
            if batch.status in _ENDED and not missing.keys() & record.calls:
                self._collect(record, batch, missing, {})  # an abandoned run's, whose money would stay held
            else:
                submitted.update(record.calls)
        # Another job may have collected some since this one looked.
        new = [call for key, call in missing.items() if key not in submitted and not self.answers.read(key)]
        try:
            for file, calls in input_files(builder, new[:room]):
                record = self.records.open(self.step, self.model, calls)
                record.file_id = self.connection.with_retries(partial(self._upload, file))
                self.records.save(record)
                record.batch_id = self.connection.with_retries(partial(self._create_once, record.file_id)).id
                self.records.save(record)
        except WisecrackError as fault:
            return [fault]
        return []

    def _running(self) -> list[tuple[BatchRecord, Batch]]:
        """The open records with their batches. Any that never became a batch is closed."""
        records = self.records.all()
        batches = self.connection.with_retries(self._batches_by_file) if records else {}
        for record in records:
            if batch := batches.get(record.file_id):
                if not record.batch_id:
                    record.batch_id = batch.id
                    self.records.save(record)
            elif record.batch_id:
                raise WisecrackError(
                    f"the server does not list batch {record.batch_id}; use the key that submitted it, "
                    f"or delete {self.records.path(record)} to pay for its calls again"
                )
            else:
                self.records.close(record, Usage())
                self._delete(record.file_id)
        return [(record, batches[record.file_id]) for record in records if record.file_id in batches]

    def _batches_by_file(self) -> dict[str | None, Batch]:
        return {batch.input_file_id: batch for batch in self.connection.client.batches.list(limit=100)}

    def _upload(self, file: IO[bytes]) -> str:
        file.seek(0)
        return self.connection.client.files.create(file=("calls.jsonl", file), purpose="batch").id

    def _create_once(self, file_id: str) -> Batch:
        # An earlier try may have worked though its answer was lost.
        return self._batches_by_file().get(file_id) or self.connection.client.batches.create(
            input_file_id=file_id, endpoint=ENDPOINT, completion_window="24h"
        )

    def _wait_for(self, batch: Batch) -> Batch:
        log.info("waiting for batch %s, which goes on if this run is stopped", batch.id)
        pause = FIRST_WAIT * self.server.patience
        while batch.status not in _ENDED:
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_WAIT * self.server.patience)
            batch = self.connection.with_retries(partial(self.connection.client.batches.retrieve, batch.id))
        return batch

    def _collect(
        self, record: BatchRecord, batch: Batch, wanted: dict[str, Call], empty: dict[str, Reply]
    ) -> list[WisecrackError]:
        """Store the answers, or put them in `empty`; enter their cost; return the other calls' faults."""
        if not self.records.is_open(record):
            return []
        faults: list[WisecrackError] = []
        if batch.status in ("failed", "cancelled"):
            errors = (batch.errors and batch.errors.data) or []
            said = quoted(errors[0].message if errors else "no reason given", self.connection.key)
            is_full = any(error.code == "token_limit_exceeded" for error in errors)
            faults.append(
                (QueueFullError if is_full else WisecrackError)(
                    f"batch {batch.id} ended as {batch.status} ({said})"
                )
            )
        used = Usage()
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            for line in self.connection.with_retries(partial(self._download, file_id)):
                used += line.usage(self.server, record.calls[line.custom_id])
                try:
                    answer = self.answers.write(line.custom_id, line.answer(self.server, self.connection.key))
                    if is_empty(answer):
                        empty[line.custom_id] = answer
                except WisecrackError as fault:
                    call = wanted.get(line.custom_id)
                    faults.append(call.named_in(fault) if call else fault)
        self.records.close(record, used)
        self._delete(record.file_id, batch.output_file_id, batch.error_file_id)
        return faults

    def _download(self, file_id: str) -> list[OutputLine]:
        lines = self.connection.client.files.content(file_id).content.splitlines()
        return [OutputLine.model_validate_json(line) for line in lines if line]

    def _delete(self, *file_ids: str | None) -> None:
        """They hold the user's pictures. Failing to delete one is no reason to stop a run."""
        for file_id in filter(None, file_ids):
            with suppress(openai.APIError):
                self.connection.client.files.delete(file_id)
