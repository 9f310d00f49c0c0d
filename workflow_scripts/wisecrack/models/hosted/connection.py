"""The SDK's client with our own retries. Its own last a second, and also retry a spent quota."""

import json
import logging
import queue
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import httpx2
import openai
from pydantic import ValidationError

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.answers import Completion
from wisecrack.models.hosted.dialects import Fields
from wisecrack.models.hosted.faults import LostAnswerError, PassingError, UnreachableError, fault_of, quoted
from wisecrack.models.hosted.server import Server

T = TypeVar("T")

CONNECT_SECONDS = 5.0
# The waits between tries, as shares of `Server.patience`: by default from a second to a minute.
FIRST_WAIT, LONGEST_WAIT = 1 / 600, 1 / 10
MOST_LOST_ANSWERS = 8  # each may have been billed
TRIES_AT_FIRST_CONTACT = 2

log = logging.getLogger(__name__)


class Connection:
    def __init__(self, server: Server) -> None:
        self._server = server
        self.key = server.read_key()
        self.stopping = threading.Event()  # ends every wait
        self._was_reached = False
        self._tls = httpx2.create_ssl_context()  # slow to make, so shared
        self.client = self._new_client()
        # A client for each call in flight: one that pools them all looks through the pool at every call.
        self._idle: queue.SimpleQueue[openai.OpenAI] = queue.SimpleQueue()
        for _ in range(server.concurrency):
            self._idle.put(self._new_client())

    def complete(self, body: Fields) -> Completion:
        """One try at one call, as soon as fewer than `concurrency` are in flight."""
        client = self._idle.get()
        try:
            if self.stopping.is_set():
                raise PassingError("the step was stopped")
            with self._sorted_faults():
                return Completion.model_validate_json(
                    client.post("/chat/completions", body=body, cast_to=bytes)
                )
        finally:
            self._idle.put(client)

    def patiently(self, attempt: Callable[[], T]) -> T:
        """Try until it succeeds, meets a fault that will not pass, or has used up the patience."""
        patience = self._server.patience
        pause, waited, tries, lost = FIRST_WAIT * patience, 0.0, 0, 0
        while True:
            try:
                with self._sorted_faults():
                    return attempt()
            except PassingError as fault:
                tries += 1
                lost += isinstance(fault, LostAnswerError)
                is_absent = isinstance(fault, UnreachableError) and not self._was_reached
                if is_absent and tries >= TRIES_AT_FIRST_CONTACT:
                    raise WisecrackError(f"{fault}; is the server running, and server.url right?") from None
                wait = max(pause * random.uniform(0.5, 1), fault.retry_after)
                waited += wait
                if waited > patience or lost >= MOST_LOST_ANSWERS:
                    raise
                log.debug("%s; trying again in %.1f s", fault, wait)
                if self.stopping.wait(wait):
                    raise
            pause = min(2 * pause, LONGEST_WAIT * patience)

    def _new_client(self) -> openai.OpenAI:
        timeout = self._server.timeout
        return openai.OpenAI(
            base_url=self._server.url,
            api_key=self.key or "none",  # without one, the SDK would send OPENAI_API_KEY to any server
            max_retries=0,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            # A redirect would take the pictures to a server that the user did not name.
            http_client=openai.DefaultHttpxClient(verify=self._tls, follow_redirects=False),
        )

    @contextmanager
    def _sorted_faults(self) -> Iterator[None]:
        """Raise our faults in place of the SDK's, which may quote the key and so are not chained."""
        try:
            yield
        except openai.APIStatusError as error:
            self._was_reached = True
            raise fault_of(error.status_code, error.body, error.response.headers, self.key) from None
        except openai.APIConnectionError as error:
            cause = quoted(str(error.__cause__ or error), self.key)
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise UnreachableError(f"cannot connect to {self._server.url} ({cause})") from None
            if isinstance(error, openai.APITimeoutError):
                cause = f"server.timeout is {self._server.timeout:g} s"
            raise LostAnswerError(f"no answer came ({cause})") from None
        except (openai.APIResponseValidationError, json.JSONDecodeError, ValidationError):
            raise LostAnswerError("the answer was malformed") from None
        self._was_reached = True
