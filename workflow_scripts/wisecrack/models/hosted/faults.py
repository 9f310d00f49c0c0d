"""Sorts what goes wrong into what passes, what concerns one picture, and what the user must mend."""

import email.utils
import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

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
_BAD_KEY = re.compile(
    r"api.key (?:not valid|expired)|valid api.key", re.IGNORECASE
)  # Gemini's, with status 400
_NO_MODEL = re.compile(r"model: |model.*(?:not found|not exist)|no models? (?:loaded|found)", re.IGNORECASE)
_NO_VISION = re.compile(
    r"mmproj|not (?:a )?multimodal|missing data required for image|image_url is only supported"
    r"|image input (?:modality )?is not"
    r"|(?:not|n.t|no endpoints found that) support (?:image input|images|vision|multimodal)",
    re.IGNORECASE,
)


class SetUpError(WisecrackError):
    """Something is missing or wrong before the first call. What to do about it depends on the provider."""

    def __init__(self, part: Literal["server", "address", "key", "model", "vision"], message: str) -> None:
        super().__init__(message)
        self.part = part


class ThinkingError(WisecrackError):
    """A model thought until its reply's tokens were used up."""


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


class QueueFullError(RetryableError):
    """A batch would take the account over its limit of tokens in waiting."""


class BlockedError(WisecrackError):
    """The server will not look at this picture or prompt."""


class RejectedError(WisecrackError):
    """The server finds fault with a request: perhaps with a setting, perhaps with its picture alone."""


def fault_of(status: int, body: Any, headers: Mapping[str, str], key: str | None) -> WisecrackError:
    """`body` is an error as OpenAI, FastAPI or a proxy words it."""
    body = body[0] if isinstance(body, list) and body else body  # as Gemini sends it
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error}
    labels = [str(fields.get(name)) for name in ("code", "type")]
    said = f"HTTP {status}: {quoted(fields.get('message') or fields.get('detail') or error, key)}"
    if status == 200 and labels[0].isdecimal():  # OpenRouter puts the real status there
        status = int(labels[0])
    if status == 401 or _BAD_KEY.search(said):
        return SetUpError("key", f"the server refused the key ({_without_parts_of(key, said)})")
    if _NO_VISION.search(said):
        return SetUpError("vision", f"this model cannot see pictures ({said})")
    if status == 402 or any(label.endswith(_NO_MONEY) for label in labels) or "credit balance" in said:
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
    if (
        "model_not_found" in labels
        or (status in (200, 404) and _NO_MODEL.search(said))
        or "valid model" in said
    ):
        return SetUpError("model", f"no such model ({said})")
    if status in (200, 404, 405):
        return SetUpError("address", f"the server answered with an error ({said})")
    parameter = quoted(fields.get("param") or "the request", key)
    return RejectedError(f"the server refused {parameter} ({said})")


def quoted(words: Any, key: str | None) -> str:
    """A server's words as one short printable line, without the key."""
    text = words if isinstance(words, str) else json.dumps(words)
    if key:
        text = text.replace(key, "[key]")
    line = " ".join(text.split())[:LONGEST_QUOTE]
    return "".join(filter(str.isprintable, line))


def _without_parts_of(key: str | None, said: str) -> str:
    """A server that refuses a key often quotes its two ends."""
    return re.sub(rf"\S*(?:{re.escape(key[:6])}|{re.escape(key[-4:])})\S*", "[key]", said) if key else said


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return email.utils.parsedate_to_datetime(value).timestamp() - time.time()
    return 0.0
