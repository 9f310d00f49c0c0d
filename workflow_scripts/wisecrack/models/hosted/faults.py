"""Sorts what goes wrong into what passes, what concerns one picture, and what the user must mend."""

import email.utils
import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from wisecrack.errors import WisecrackError

LONGEST_QUOTE = 300

_BLOCKED = {
    "content_policy_violation",
    "image_content_policy_violation",
    "content_filter",
    "invalid_prompt",
    "moderation_blocked",
}
_NO_MONEY = ("insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "billing_not_active")
# Servers give these the status of a passing fault, but the same request will meet them again.
_PERMANENT = re.compile(
    r"not support|n.t support|unsupported|not implemented|mmproj|not (?:a )?multimodal"
    r"|missing data required for image|requires more system memory|request too large"
    r"|exceeds the (?:available |maximum )?context|failed to (?:load|decode) image",
    re.IGNORECASE,
)


class RetryableError(WisecrackError):
    """Another try may succeed."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class InternalServerError(RetryableError):
    """HTTP 500, which a server of one's own also gives for a request that it will never take."""


class UnreachableError(RetryableError):
    """No connection was made, so nothing was sent."""


class LostAnswerError(RetryableError):
    """The server may have done the work and billed it."""


class BlockedError(WisecrackError):
    """The server will not look at this picture or prompt."""


class RejectedError(WisecrackError):
    """The server finds fault with a request: perhaps with a setting, perhaps with its picture alone."""


def fault_of(status: int, body: Any, headers: Mapping[str, str], key: str | None) -> WisecrackError:
    """`body` is an error as OpenAI, FastAPI or a proxy words it."""
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error}
    labels = [str(fields.get(name)) for name in ("code", "type")]
    said = f"HTTP {status}: {quoted(fields.get('message') or fields.get('detail') or error, key)}"
    if status == 200 and labels[0].isdecimal():  # OpenRouter puts the real status there
        status = int(labels[0])
    if status == 401:  # Its text often holds a part of the key.
        return WisecrackError("the server refused the key (HTTP 401); check it, and server.key_variable")
    if status == 402 or any(label.endswith(_NO_MONEY) for label in labels):
        return WisecrackError(f"the account's quota is spent ({said})")
    if _BLOCKED.intersection(labels) or (status == 403 and "flagged_input" in str(fields.get("metadata"))):
        return BlockedError(said)
    is_busy = status == 200 and re.search(
        "rate.limit|overloaded|server_error|try again", f"{labels} {said}", re.IGNORECASE
    )
    if (is_busy or status in (408, 409, 429) or status >= 500) and not (
        status == 501 or _PERMANENT.search(said)
    ):
        return (InternalServerError if status == 500 else RetryableError)(said, _retry_after(headers))
    if status == 200:
        return WisecrackError(f"the server answered with an error; check source and server.url ({said})")
    if status == 404:
        return WisecrackError(f"no such model or address; check source and server.url ({said})")
    parameter = quoted(fields.get("param") or "the request", key)
    return RejectedError(f"the server refused {parameter} ({said})")


def quoted(words: Any, key: str | None) -> str:
    """A server's words as one short printable line, without the key."""
    text = words if isinstance(words, str) else json.dumps(words)
    if key:
        text = text.replace(key, "[key]")
    line = " ".join(text.split())[:LONGEST_QUOTE]
    return "".join(filter(str.isprintable, line))


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return email.utils.parsedate_to_datetime(value).timestamp() - time.time()
    return 0.0
