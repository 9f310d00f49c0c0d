"""Turns requests into what is sent: one call to Chat Completions for each prompt."""

import base64
import logging
import tempfile
import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from PIL import Image

from wisecrack.data.store import digest
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.dialects import Concessions, Fields
from wisecrack.models.hosted.estimate import Usage, estimate
from wisecrack.models.hosted.faults import RejectedError
from wisecrack.models.hosted.providers import PROVIDERS
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import LogitBias, Picture, Request, content_of

STRONGEST_BIAS = 100.0
JPEG_QUALITY = 90
DECODERS = 4  # pictures that are open at full size at one time
NONE_YET = Concessions()

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    key: str  # names all that shapes the answer
    request: Request  # with one prompt, and `items` only where a schema enforces them

    def named_in(self, fault: WisecrackError) -> WisecrackError:
        """The fault with this call's picture in its message, if the picture may be the cause."""
        if isinstance(fault, RejectedError) and self.request.picture:
            return RejectedError(f"{fault}, in a call about {self.request.picture.path}")
        return fault


class CallBuilder:
    """Writes the calls to one model under one bias."""

    def __init__(self, model: str, server: Server, bias: LogitBias, revision: str = "") -> None:
        self._model, self._server = model, server
        self._dialect = server.dialect
        self.bias = _sendable(bias, self._dialect.most_biases)
        self._identity = digest([model, revision, server.identity, self.bias])
        self._decoders = threading.Semaphore(DECODERS)
        # The calls about one picture follow each other, so the latest few pictures are enough to keep.
        self._picture_url = lru_cache(maxsize=4 * DECODERS)(
            lambda picture: data_url(picture.as_page(server.longest_side))
        )

    def calls(self, request: Request) -> list[Call]:
        # An opening or a stop string is about the reply's own text, and would break its JSON.
        has_schemas = PROVIDERS[self._server.kind].dialect.has_schemas  # by kind, as the stored keys have it
        is_free_text = request.opening or request.sampling.stop or not has_schemas
        items = 0 if is_free_text else request.items
        singles = (
            replace(request, prompts=(prompt,), seed=_seed(request.seed, place), items=items)
            for place, prompt in enumerate(request.prompts)
        )
        return [Call(digest([self._identity, content_of(single)]), single) for single in singles]

    def worst_case(self, request: Request, conceded: Concessions = NONE_YET) -> Usage:
        return estimate(
            self._server,
            requests=1,
            # Outside ASCII, a character can take a token for each of its bytes.
            prompt_characters=len((request.prompts[0] + request.opening).encode()),
            max_tokens=request.sampling.max_tokens + conceded.room,
            with_picture=request.picture is not None,
        )

    def body(self, request: Request, conceded: Concessions = NONE_YET) -> Fields:
        return self.body_showing(
            self._url_of(request.picture) if request.picture else None, request, conceded
        )

    def body_showing(
        self, picture_url: str | None, request: Request, conceded: Concessions = NONE_YET
    ) -> Fields:
        server, dialect = self._server, self._dialect
        body: Fields = dialect.fields(request.sampling) | {
            "model": self._model,
            "messages": [{"role": "user", "content": self._content(picture_url, _instruction(request))}],
            dialect.token_limit: request.sampling.max_tokens + server.reasoning_tokens + conceded.room,
            "seed": request.seed if dialect.has_seeds else None,
            "logit_bias": self.bias or None,
            "response_format": _list_schema(request.items) if request.items and dialect.has_schemas else None,
        }
        body |= (
            conceded.fields(dialect) if server.thinks_least else {"reasoning_effort": server.reasoning_effort}
        )
        for name, value in server.extra_body.items():
            are_mappings = isinstance(value, dict) and isinstance(body.get(name), dict)
            body[name] = body[name] | value if are_mappings else value
        return {name: value for name, value in body.items() if value is not None}

    def _url_of(self, picture: Picture) -> str:
        with self._decoders:
            return self._picture_url(picture)

    def _content(self, picture_url: str | None, text: str) -> Any:
        if picture_url is None:
            return text
        detail = self._dialect.picture_detail
        picture = {"url": picture_url} | ({"detail": detail} if detail else {})
        return [{"type": "image_url", "image_url": picture}, {"type": "text", "text": text}]


def data_url(image: Image.Image) -> str:
    # Pillow lets other threads run while it encodes into a real file, but not into memory.
    with tempfile.TemporaryFile() as file:
        image.save(file, "JPEG", quality=JPEG_QUALITY)
        file.seek(0)
        return "data:image/jpeg;base64," + base64.b64encode(file.read()).decode()


def _sendable(bias: LogitBias, most: int | None) -> dict[str, float]:
    heaviest = sorted((token for token in bias if bias[token]), key=lambda token: (-abs(bias[token]), token))
    if most is not None and len(heaviest) > most:
        log.warning(
            "the server takes %d biased tokens, so the lightest of %d are left out", most, len(heaviest)
        )
    # Always floats: transformers refuses a whole number.
    return {
        str(token): max(-STRONGEST_BIAS, min(STRONGEST_BIAS, float(bias[token]))) for token in heaviest[:most]
    }


def _seed(seed: int, place: int) -> int:
    return int(digest([seed, place])[:8], 16) % 2**31  # some servers read it as a signed 32-bit number


def _instruction(request: Request) -> str:
    (prompt,) = request.prompts
    if request.items:
        return prompt + '\n\nGive the list as JSON, without its numbers: {"items": ["...", "..."]}'
    return f"{prompt}\n\nBegin your reply with: {request.opening}" if request.opening else prompt


def _list_schema(count: int) -> Fields:
    items = {"type": "array", "items": {"type": "string"}, "minItems": count, "maxItems": count}
    schema = {
        "type": "object",
        "properties": {"items": items},
        "required": ["items"],
        "additionalProperties": False,
    }
    return {"type": "json_schema", "json_schema": {"name": "list", "strict": True, "schema": schema}}
