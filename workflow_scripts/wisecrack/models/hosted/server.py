"""The `server` section of a model's settings. The Snakefile imports this, so it stays light."""

import ipaddress
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from wisecrack.errors import WisecrackError
from wisecrack.fields import require
from wisecrack.models.hosted.dialects import LEAST, Dialect
from wisecrack.models.hosted.providers import PROVIDERS, company_at

_PRIVATE_DOMAINS = (".localhost", ".local", ".internal", ".home.arpa")
# The spending cap and the proof of a bias rest on these fields of a request.
_OUR_FIELDS = {"model", "messages", "max_tokens", "max_completion_tokens", "logit_bias", "n", "stream"}
_STRICT = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class Price(BaseModel):
    """Dollars for a million tokens."""

    model_config = _STRICT

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Server(BaseModel):
    """docs/hosted.md explains each setting."""

    model_config = _STRICT

    kind: str = "openai"
    url: str = ""  # the provider's usual one
    folder: Path | None = None  # in place of a url, for the kind `files`
    key_variable: str | None = None
    price: Price | None = None
    concurrency: int = Field(default=8, ge=1, le=512)
    timeout: float = Field(default=300, gt=0, le=86_400)
    patience: float = Field(default=600, gt=0, le=86_400)
    batch: bool = False
    longest_side: int = Field(default=1024, ge=32, le=4096)
    reasoning_effort: str | None = None
    reasoning_tokens: int = Field(default=0, ge=0)
    extra_body: dict[str, JsonValue] = {}

    @model_validator(mode="before")
    @classmethod
    def _has_an_address(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kind = str(given.get("kind", "openai"))
        require("kind", kind, PROVIDERS)
        return given | {"url": given.get("url") or PROVIDERS[kind].url}

    # Not field validators: their messages quote the value, which here may be a key in the wrong place.
    @model_validator(mode="after")
    def _holds_no_key(self) -> Self:
        if any(mark in self.url for mark in "@?#"):
            raise ValueError("url must hold no credentials or query; name the key's variable in key_variable")
        if self.key_variable is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key_variable):
            raise ValueError("key_variable must be the name of an environment variable, in capitals")
        return self

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        address = urlsplit(self.url)
        if (self.kind == "files") != bool(self.folder):
            raise ValueError("kind: files needs a folder, and no other kind takes one")
        is_address = address.scheme in ("http", "https") and address.hostname and address.port != 0
        if not (is_address or self.folder):
            raise ValueError("url must look like http://localhost:8000/v1")
        if self.kind != "openai" and company_at(self.url) not in (None, PROVIDERS[self.kind]):
            raise ValueError(f"url is another provider's address, where no {self.kind} server answers")
        if self.kind != "openai" and self.batch:
            raise ValueError(f"a {self.kind} server has no Batch API")
        if self.is_paid and self.price is None:
            raise ValueError("a paid server needs price: {input: ..., output: ...}, in $ per million tokens")
        if taken := _OUR_FIELDS & self.extra_body.keys():
            raise ValueError(f"extra_body cannot set {min(taken)}")
        return self

    @property
    def is_paid(self) -> bool:
        """A server of the user's own is free unless it has a price, as a proxy for a paid one would."""
        return self.price is not None or needs_price(self.kind, self.url)

    @property
    def dialect(self) -> Dialect:
        return (company_at(self.url) or PROVIDERS[self.kind]).dialect

    @property
    def thinks_least(self) -> bool:
        """Any server may stand behind the kind `openai`, so there it has to be asked for."""
        is_unsaid = not (self.reasoning_effort or self.reasoning_tokens)
        return self.reasoning_effort == LEAST or (is_unsaid and self.kind != "openai")

    @property
    def is_run_by_openai(self) -> bool:
        return f".{self.host}".endswith(".api.openai.com")

    @property
    def identity(self) -> dict[str, Any]:
        """The settings that can change a reply."""
        shaping = {"kind", "longest_side", "reasoning_effort", "reasoning_tokens", "extra_body"}
        return self.model_dump(include=shaping) | {"url": self.url.rstrip("/")}

    @property
    def variable_of_key(self) -> str | None:
        """A provider's key goes to another address only if that server's settings name it."""
        company = company_at(self.url)
        return self.key_variable or (company.key_variable if company else None)

    def read_key(self) -> str | None:
        if (variable := self.variable_of_key) is None:
            return None
        key = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise WisecrackError(f"set the environment variable {variable} to your key for {self.url}")
        return key

    @property
    def host(self) -> str:
        return str(self.folder or _host_of(self.url))


def needs_price(kind: str, url: str) -> bool:
    return bool(PROVIDERS[kind].priced_as) and not (kind == "openai" and is_private(url))


def _host_of(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).hostname or ""
    return ""


def is_private(url: str) -> bool:
    host = _host_of(url)
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_DOMAINS)
