"""Sends single calls, each with its worst case reserved before and its real cost entered after."""

import uuid

from wisecrack.models.hosted.answers import REFUSED, Completion, answer_in, usage_in
from wisecrack.models.hosted.connection import Connection
from wisecrack.models.hosted.dialects import Fields
from wisecrack.models.hosted.estimate import Usage, priced
from wisecrack.models.hosted.faults import BlockedError, LostAnswerError
from wisecrack.models.hosted.ledger import Ledger, Reservation
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Reply


class Meter:
    def __init__(self, model: str, server: Server, connection: Connection, ledger: Ledger, step: str) -> None:
        self._model, self._step = model, step
        self._server = server.model_copy(update={"batch": False})  # a single call pays the full price
        self._connection, self._ledger = connection, ledger
        self._underestimate = 0  # the most input tokens that a call has used beyond its worst case

    def ask(self, body: Fields, worst: Usage) -> Reply:
        try:
            return self._connection.with_retries(
                lambda: answer_in(self._send(body, worst), self._server, self._connection.key)
            )
        except BlockedError:
            return REFUSED

    def _send(self, body: Fields, worst: Usage) -> Completion:
        reserved = priced(self._server, worst.input_tokens + self._underestimate, worst.output_tokens)
        reservation = Reservation(uuid.uuid4().hex, self._step, self._model, reserved)
        self._ledger.reserve(reservation)
        used = Usage()
        try:
            completion = self._connection.complete(body)
            used = usage_in(completion, self._server) or reserved
            self._underestimate = max(self._underestimate, used.input_tokens - worst.input_tokens)
            return completion
        except LostAnswerError:
            if reserved.cost:
                used = reserved
            raise
        finally:
            self._ledger.settle(reservation, used)
