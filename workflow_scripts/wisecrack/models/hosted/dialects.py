"""Where the kinds of server differ. Most ignore a field that they do not know, without a word."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wisecrack.models.hosted.server import Kind
from wisecrack.models.interface import Sampling

Fields = dict[str, Any]

# Otherwise the bias and the token limit would fall on a model's hidden reasoning.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


@dataclass(frozen=True)
class Dialect:
    fields: Callable[[Sampling], Fields]  # what makes the server sample as asked, whatever its defaults
    token_limit: str = "max_tokens"
    has_schemas: bool = True
    most_biases: int | None = None
    picture_detail: str | None = None


def _common(sampling: Sampling) -> Fields:
    return {"temperature": sampling.temperature, "top_p": sampling.top_p}


def _openai(sampling: Sampling) -> Fields:
    # Newer models refuse these fields even at their default of 1.
    return {name: value for name, value in _common(sampling).items() if value != 1} | {"store": False}


def _vllm(sampling: Sampling) -> Fields:
    own = {"top_k": sampling.top_k or -1, "min_p": 0.0, "repetition_penalty": 1.0}
    return _common(sampling) | own | _NO_THINKING


def _llama_cpp(sampling: Sampling) -> Fields:
    return _common(sampling) | {"top_k": sampling.top_k, "min_p": 0.0} | _NO_THINKING


def _transformers(sampling: Sampling) -> Fields:
    # A temperature alone leaves it greedy.
    config = {"do_sample": sampling.temperature > 0, "top_k": sampling.top_k}
    return _common(sampling) | {"generation_config": json.dumps(config)} | _NO_THINKING


DIALECTS: dict[Kind, Dialect] = {
    "openai": Dialect(_openai, "max_completion_tokens", most_biases=1024, picture_detail="high"),
    "vllm": Dialect(_vllm, most_biases=1024),
    "llama.cpp": Dialect(_llama_cpp),
    "ollama": Dialect(_common),
    "transformers": Dialect(_transformers, has_schemas=False),
}
