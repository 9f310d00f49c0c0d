"""Bringing one address to one file: resumed, checked, and put in place whole."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import httpx2
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from wisecrack.data.store import digest, file_digest
from wisecrack.datasets.settings import Sources
from wisecrack.proxies import ProxyRouter
from wisecrack.validation import first_fault

FIRST_PAUSE = 1.0
_LONGEST_PAUSE = 120.0
_SLOWEST_BYTES_A_SECOND = 2_000  # A server that trickles never trips the time-out between two reads.
_ANSWERS_TO_A_RANGE = (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)


class TransferError(Exception):
    """Its message is a few words on what went wrong."""


class GoneError(TransferError):
    """The address does not lead to the file, and asking again will not change that."""


class RefusedError(TransferError):
    """A denial or a web page. Servers answer so for a removed file, but also when they block a client."""


class TransientError(TransferError):
    """A fault of the network or the server, which says nothing about the file."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Expected:
    most_bytes: int
    check: Callable[[Path], object]  # raises GoneError for a file of the wrong kind
    sha256: str | None = None


class Downloader:
    """Threads may share one, as long as each has its own target."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        # Ranges count bytes as sent, so a compressed reply could not be resumed.
        headers = {"Accept-Encoding": "identity", "User-Agent": "wisecrack"}
        self._client = httpx2.Client(
            headers=headers, timeout=sources.timeout, follow_redirects=True, transport=ProxyRouter()
        )

    def close(self) -> None:
        self._client.close()

    def download(
        self,
        address: str,
        target: Path,
        expected: Expected,
        on_progress: Callable[[int, int], object] = lambda done, total: None,
    ) -> None:
        part = _Part(address, target)
        retrying(self._sources)(self._attempt, address, part, expected, on_progress)
        part.file.replace(target)
        part.discard()

    def _attempt(
        self, address: str, part: _Part, expected: Expected, on_progress: Callable[[int, int], object]
    ) -> None:
        try:
            with self._client.stream("GET", address, headers=part.request_headers()) as response:
                if response.status_code not in _ANSWERS_TO_A_RANGE:
                    raise fault_of(response)
                self._receive(response, part, expected.most_bytes, on_progress)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, UnicodeError) as error:
            raise GoneError("not a web address") from error
        except httpx2.TooManyRedirects as error:
            raise RefusedError("endless redirects") from error
        except httpx2.HTTPError as error:
            raise TransientError(first_fault(error) or type(error).__name__) from error
        try:
            _check_content(part.file, expected)
        except TransferError:
            part.discard()
            raise

    def _receive(
        self,
        response: httpx2.Response,
        part: _Part,
        most_bytes: int,
        on_progress: Callable[[int, int], object],
    ) -> None:
        start, total = part.prepare_for(response)
        done, began = start, time.monotonic()
        with part.file.open("ab") as file:
            for chunk in response.iter_bytes():
                done += len(chunk)
                if max(done, total) > most_bytes:
                    part.discard()
                    raise GoneError(f"larger than {most_bytes:,} bytes")
                file.write(chunk)
                on_progress(done, total)
                allowed = self._sources.timeout + (done - start) / _SLOWEST_BYTES_A_SECOND
                if done != total and time.monotonic() - began > allowed:
                    raise TransientError("too slow")
        if done < total:
            raise TransientError("cut short")


class _Part:
    """The bytes so far, and the version of the remote file that they belong to."""

    def __init__(self, address: str, target: Path) -> None:
        self.file = target.with_name(f".{digest([address, target.name])[:32]}.part")
        self._version = self.file.with_suffix(".version")

    def request_headers(self) -> dict[str, str]:
        with suppress(FileNotFoundError):
            if (size := self.file.stat().st_size) and (version := self._version.read_text()):
                return {"Range": f"bytes={size}-", "If-Range": version}
        return {}

    def prepare_for(self, response: httpx2.Response) -> tuple[int, int]:
        """Where the reply's bytes start in the file, and the file's whole size, or 0 if that is unknown."""
        version = _version_of(response)
        if response.status_code == HTTPStatus.OK:
            self.discard()
            self.file.parent.mkdir(parents=True, exist_ok=True)
            if "Content-Encoding" in response.headers:
                return 0, 0
            self._version.write_text(version)
            return 0, int(response.headers.get("Content-Length", 0))

        # Some servers honour Range and ignore If-Range, so the version is compared here too.
        sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        if not sent or self.request_headers() != {"Range": f"bytes={sent[1]}-", "If-Range": version}:
            self.discard()
            raise TransientError("could not resume")
        return int(sent[1]), int(sent[2])

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)
        self._version.unlink(missing_ok=True)


def _version_of(response: httpx2.Response) -> str:
    tag = response.headers.get("ETag", "")
    version = tag if tag.startswith('"') else response.headers.get("Last-Modified", "")  # not a weak tag
    return version if version.isascii() else ""


def fault_of(response: httpx2.Response) -> TransferError:
    status = response.status_code
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return GoneError(f"HTTP {status}")
    if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or response.is_server_error:
        seconds = response.headers.get("Retry-After", "")
        return TransientError(f"HTTP {status}", float(seconds) if seconds.isdecimal() else 0)
    return RefusedError(f"HTTP {status}")


def _check_content(path: Path, expected: Expected) -> None:
    with path.open("rb") as file:
        start = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        raise RefusedError("an empty reply")
    if start.startswith(b"<"):
        raise RefusedError("a web page came instead, such as a notice of a spent quota")
    expected.check(path)
    if expected.sha256 and (found := file_digest(path)) != expected.sha256:
        raise GoneError(f"its sha256 is {found}, not {expected.sha256}")


def retrying(sources: Sources) -> Retrying:
    return Retrying(
        retry=retry_if_exception_type((TransientError, RefusedError)),
        stop=stop_after_attempt(sources.attempts),
        wait=_pause,
        reraise=True,
    )


def _pause(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    asked = fault.retry_after if isinstance(fault, TransientError) else 0
    return min(max(FIRST_PAUSE * 2.0 ** (state.attempt_number - 1), asked), _LONGEST_PAUSE)
