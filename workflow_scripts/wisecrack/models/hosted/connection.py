"""The SDK's client, retried by tenacity. Its own retries last a second, and also retry a spent quota."""

import json
import logging
import queue
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx2
import openai
from pydantic import ValidationError
from pydantic_core import from_json
from tenacity import Retrying, retry_if_exception_type, wait_exponential, wait_random_exponential

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.answers import Completion, completion_in
from wisecrack.models.hosted.dialects import Fields
from wisecrack.models.hosted.faults import (
    InternalServerError,
    LostAnswerError,
    RetryableError,
    SetUpError,
    UnreachableError,
    fault_of,
    quoted,
)
from wisecrack.models.hosted.server import Server
from wisecrack.proxies import ProxyRouter

CONNECT_SECONDS = 5.0
# The waits between tries, as shares of `Server.patience`: by default from a second to a minute.
FIRST_WAIT, LONGEST_WAIT = 1 / 600, 1 / 10
MOST_LOST_ANSWERS = 8  # each may have been billed
TRIES_AT_FIRST_CONTACT = 2
MOST_ERRORS_BEFORE_AN_ANSWER = 6

log = logging.getLogger(__name__)


class _ThirdPartyClient(openai.OpenAI):
    """Sends nothing from OPENAI_ORG_ID, OPENAI_PROJECT_ID or OPENAI_CUSTOM_HEADERS."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
            "Authorization": f"Bearer {self.api_key}",
        }


class Connection:
    def __init__(self, server: Server) -> None:
        self._server = server
        self.key = server.read_key()
        self.stopping = threading.Event()  # ends every wait
        self._was_reached = self._has_answered = False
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
                raise RetryableError("the step was stopped")
            with self._translated_errors():
                content = client.post("/chat/completions", body=body, cast_to=bytes)
        finally:
            self._idle.put(client)
        try:
            answer = from_json(content)
        except ValueError:
            answer = content.decode(errors="replace")
        completion = completion_in(answer, self.key)
        self._has_answered = True
        return completion

    def require_vision(self, model: str) -> None:
        """Ollama drops the picture for most text-only models without a word, and they make something up."""
        if self._server.kind != "ollama":
            return
        show = self._server.url.rstrip("/").removesuffix("/v1") + "/api/show"
        try:
            facts = self.client.post(show, body={"model": model}, cast_to=object)
        except openai.APIError:
            return  # the first call meets the same fault, unless a gateway hides this route
        abilities = facts.get("capabilities") if isinstance(facts, dict) else None
        if isinstance(abilities, list) and "vision" not in abilities:
            said = quoted(abilities, self.key)
            raise SetUpError(
                "vision", f"this model cannot see pictures (Ollama lists its abilities as {said})"
            )

    def with_retries[T](self, attempt: Callable[[], T]) -> T:
        """Try until it succeeds, meets a fault that will not pass, or has used up the patience."""
        patience = self._server.patience
        first, longest = FIRST_WAIT * patience, LONGEST_WAIT * patience
        backoff = wait_random_exponential(first / 2, longest / 2) + wait_exponential(first / 2, longest / 2)
        faults: list[RetryableError] = []

        def once() -> T:
            try:
                with self._translated_errors():
                    return attempt()
            except RetryableError as fault:
                faults.append(fault)
                raise

        def sleep(seconds: float) -> None:
            log.debug("%s; trying again in %.1f s", faults[-1], seconds)
            if self.stopping.wait(seconds):
                raise faults[-1]

        retrying = Retrying(
            retry=retry_if_exception_type(RetryableError),
            wait=lambda state: max(backoff(state), faults[-1].retry_after),
            stop=lambda state: state.idle_for + state.upcoming_sleep > patience or self._is_hopeless(faults),
            sleep=sleep,
            reraise=True,
        )
        try:
            return retrying(once)
        except UnreachableError as fault:
            if self._was_reached:
                raise
            raise SetUpError("server", str(fault)) from None

    def _is_hopeless(self, faults: list[RetryableError]) -> bool:
        counts = Counter(map(type, faults))
        return (
            counts[LostAnswerError] >= MOST_LOST_ANSWERS
            or (not self._was_reached and counts[UnreachableError] >= TRIES_AT_FIRST_CONTACT)
            or (not self._has_answered and counts[InternalServerError] >= MOST_ERRORS_BEFORE_AN_ANSWER)
        )

    def _new_client(self) -> openai.OpenAI:
        timeout = self._server.timeout
        return (openai.OpenAI if self._server.is_run_by_openai else _ThirdPartyClient)(
            base_url=self._server.url,
            api_key=self.key or "none",  # without one, the SDK would send OPENAI_API_KEY to any server
            max_retries=0,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            # A redirect would take the pictures to a server that the user did not name.
            http_client=httpx2.Client(transport=ProxyRouter(self._tls), follow_redirects=False),
        )

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        """Raise our faults in place of the SDK's, which may quote the key and so are not chained."""
        try:
            yield
        except openai.APIStatusError as error:
            self._was_reached = True
            raise fault_of(error.status_code, error.body, error.response.headers, self.key) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, WisecrackError):
                raise error.__cause__ from None
            cause = quoted(str(error.__cause__ or error), self.key)
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise UnreachableError(f"cannot connect to {self._server.url} ({cause})") from None
            if isinstance(error, openai.APITimeoutError):
                cause = f"server.timeout is {self._server.timeout:g} s"
            raise LostAnswerError(f"no answer came ({cause})") from None
        except (openai.APIResponseValidationError, json.JSONDecodeError, ValidationError):
            raise LostAnswerError("the answer was malformed") from None
        self._was_reached = True
