"""The Batch API: half the price, for answers within a day.

A batch's ticket is on disk, with the id of its uploaded file, before the batch is created. So wherever a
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
from wisecrack.models.hosted.calls import Call, Composer
from wisecrack.models.hosted.connection import FIRST_WAIT, LONGEST_WAIT, Connection
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.faults import PassingError, quoted
from wisecrack.models.hosted.parallel import unanswered_error
from wisecrack.models.hosted.server import Server
from wisecrack.models.hosted.tickets import Ticket, Tickets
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
    tickets: Tickets
    answers: AnswerStore

    def answer(self, composer: Composer, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply]]:
        missing = {call.key: call for call in calls}
        faults: list[WisecrackError] = []
        for _ in range(ROUNDS):
            empty: dict[str, Reply] = {}
            with self.tickets.lock:
                faults += self._submit_new(composer, missing)
                ours = [(ticket, batch) for ticket, batch in self._running() if missing.keys() & ticket.calls]
            for ticket, batch in ours:
                ended = self._wait_for(batch)
                with self.tickets.lock:
                    faults += self._collect(ticket, ended, missing, empty)
            for key in list(missing):
                if answer := self.answers.read(key) or empty.get(key):
                    yield missing.pop(key), answer
            if not missing:
                return
            if lasting := [fault for fault in faults if not isinstance(fault, PassingError)]:
                raise lasting[0]
        raise unanswered_error(
            len(missing), faults[-1] if faults else PassingError("the batch left them out")
        )

    def wind_up(self, calls: Sequence[Call]) -> None:
        """For a run that no longer uses batches: take what an earlier one has paid for."""
        if not self.tickets.all():
            return
        wanted = {call.key: call for call in calls}
        with self.tickets.lock:
            running = self._running()
        for ticket, batch in running:
            if batch.status in _ENDED or wanted.keys() & ticket.calls:
                ended = self._wait_for(batch)
                with self.tickets.lock:
                    self._collect(ticket, ended, wanted, {})
            else:
                log.warning("batch %s is still running, and will be billed unless you cancel it", batch.id)

    def _submit_new(self, composer: Composer, missing: dict[str, Call]) -> list[WisecrackError]:
        """A fault here, such as the spending cap, is returned: what was submitted is still collected."""
        submitted: set[str] = set()
        for ticket, batch in self._running():
            if batch.status in _ENDED and not missing.keys() & ticket.calls:
                self._collect(ticket, batch, missing, {})  # an abandoned run's, whose money would stay held
            else:
                submitted.update(ticket.calls)
        # Another job may have collected some since this one looked.
        new = [call for key, call in missing.items() if key not in submitted and not self.answers.read(key)]
        try:
            for file, calls in input_files(composer, new):
                ticket = self.tickets.open(self.step, self.model, calls)
                ticket.file_id = self.connection.patiently(partial(self._upload, file))
                self.tickets.save(ticket)
                ticket.batch_id = self.connection.patiently(partial(self._create_once, ticket.file_id)).id
                self.tickets.save(ticket)
        except WisecrackError as fault:
            return [fault]
        return []

    def _running(self) -> list[tuple[Ticket, Batch]]:
        """The open tickets with their batches. Any that never became a batch is closed."""
        tickets = self.tickets.all()
        batches = self.connection.patiently(self._batches_by_file) if tickets else {}
        for ticket in tickets:
            if batch := batches.get(ticket.file_id):
                if not ticket.batch_id:
                    ticket.batch_id = batch.id
                    self.tickets.save(ticket)
            elif ticket.batch_id:
                raise WisecrackError(
                    f"the server does not list batch {ticket.batch_id}; use the key that submitted it, "
                    f"or delete {self.tickets.path(ticket)} to pay for its calls again"
                )
            else:
                self.tickets.close(ticket, Usage())
                self._delete(ticket.file_id)
        return [(ticket, batches[ticket.file_id]) for ticket in tickets if ticket.file_id in batches]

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
            batch = self.connection.patiently(partial(self.connection.client.batches.retrieve, batch.id))
        return batch

    def _collect(
        self, ticket: Ticket, batch: Batch, wanted: dict[str, Call], empty: dict[str, Reply]
    ) -> list[WisecrackError]:
        """Store the answers, or put them in `empty`; enter their cost; return the other calls' faults."""
        if not self.tickets.is_open(ticket):
            return []
        faults: list[WisecrackError] = []
        if batch.status in ("failed", "cancelled"):
            reasons = [error.message for error in (batch.errors and batch.errors.data) or []]
            said = quoted(reasons[0] if reasons else "no reason given", self.connection.key)
            faults.append(WisecrackError(f"batch {batch.id} ended as {batch.status} ({said})"))
        used = Usage()
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            for line in self.connection.patiently(partial(self._download, file_id)):
                used += line.usage(self.server, ticket.calls[line.custom_id])
                try:
                    answer = self.answers.write(line.custom_id, line.answer(self.server, self.connection.key))
                    if is_empty(answer):
                        empty[line.custom_id] = answer
                except WisecrackError as fault:
                    call = wanted.get(line.custom_id)
                    faults.append(call.named_in(fault) if call else fault)
        self.tickets.close(ticket, used)
        self._delete(ticket.file_id, batch.output_file_id, batch.error_file_id)
        return faults

    def _download(self, file_id: str) -> list[OutputLine]:
        lines = self.connection.client.files.content(file_id).content.splitlines()
        return [OutputLine.model_validate_json(line) for line in lines if line]

    def _delete(self, *file_ids: str | None) -> None:
        """They hold the user's pictures. Failing to delete one is no reason to stop a run."""
        for file_id in filter(None, file_ids):
            with suppress(openai.APIError):
                self.connection.client.files.delete(file_id)
