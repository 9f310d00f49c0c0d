"""The kinds of server: each is a `server.kind`, and a PROVIDER in PROVIDER:NAME."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wisecrack.models.hosted import dialects
from wisecrack.models.hosted.dialects import Dialect


@dataclass(frozen=True)
class Provider:
    url: str
    dialect: Dialect
    key_variable: str | None = None  # read only for calls to `url`
    priced_as: str | None = None  # its id in genai-prices. None: the user's own server, which is free
    server: Mapping[str, Any] = field(default_factory=dict)  # the settings that PROVIDER:NAME starts from
    # What to do about a fault of the set-up, with {model} for the model's name.
    to_start: str = ""
    to_get_model: str = ""
    to_see: str = ""


# These answer one call at a time or a few, and the time-out runs while a call waits its turn.
_ON_A_LAPTOP = {"concurrency": 2, "timeout": 1800}

PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        dialects.OPENAI,
        "OPENAI_API_KEY",
        "openai",
        server={"reasoning_effort": dialects.LEAST},
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1", dialects.ANTHROPIC, "ANTHROPIC_API_KEY", "anthropic"
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai", dialects.GEMINI, "GEMINI_API_KEY", "google"
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", dialects.OPENROUTER, "OPENROUTER_API_KEY", "openrouter"
    ),
    "ollama": Provider(
        "http://localhost:11434/v1",
        dialects.OLLAMA,
        server=_ON_A_LAPTOP,
        to_start="start it with `ollama serve`",
        to_get_model="run `ollama pull {model}`",
    ),
    "lmstudio": Provider(
        "http://localhost:1234/v1",
        dialects.OLLAMA,
        server=_ON_A_LAPTOP,
        to_start="start it with `lms server start`",
        to_get_model="`lms ls` lists those that you have",
    ),
    "llama.cpp": Provider(
        "http://localhost:8080/v1",
        dialects.LLAMA_CPP,
        server=_ON_A_LAPTOP,
        to_start="start it with `llama-server -m MODEL.gguf`",
        to_see="start llama-server with --mmproj",
    ),
    "vllm": Provider(
        "http://localhost:8000/v1", dialects.VLLM, to_start="start it with `vllm serve {model}`"
    ),
    "transformers": Provider(
        "http://localhost:8000/v1",
        dialects.TRANSFORMERS,
        server=_ON_A_LAPTOP,
        to_start="start it with `transformers serve {model}`",
    ),
    "files": Provider("", dialects.VLLM),
}


def company_at(url: str) -> Provider | None:
    """The paid provider whose own address this is."""
    paid = (provider for provider in PROVIDERS.values() if provider.priced_as)
    return next((provider for provider in paid if provider.url == url.rstrip("/")), None)
