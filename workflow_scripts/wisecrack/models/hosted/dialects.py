"""Where the kinds of server differ. Most ignore a field that they do not know, without a word."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wisecrack.models.interface import Sampling

Fields = dict[str, Any]

LEAST = "least"  # as a `reasoning_effort`: the least that the model allows
ROOM_TO_THINK = 4096  # tokens, for a model that cannot be kept from it

# Otherwise the bias and the token limit would fall on a model's hidden reasoning.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


@dataclass(frozen=True)
class Dialect:
    fields: Callable[["Sampling"], Fields]  # what makes the server sample as asked, whatever its defaults
    token_limit: str = "max_tokens"
    has_schemas: bool = True
    has_seeds: bool = True
    most_biases: int | None = None
    picture_detail: str | None = None
    # The ways to ask for little thinking, the least first. After them, the model is left to itself.
    efforts: tuple[Fields, ...] = ({},)


@dataclass(frozen=True)
class Concessions:
    """What a model has insisted on. That changes with every release, so it is learnt from its refusals."""

    efforts_refused: int = 0
    own_sampling: bool = False

    @property
    def room(self) -> int:
        return ROOM_TO_THINK if self.efforts_refused else 0

    def fields(self, dialect: Dialect) -> Fields:
        effort = (*dialect.efforts, {})[self.efforts_refused]
        return effort | (dict.fromkeys(["temperature", "top_p"]) if self.own_sampling else {})

    def after(self, complaint: str, dialect: Dialect) -> "Concessions | None":
        """Those that may meet the complaint, if any."""
        if not self.own_sampling and re.search("temperature|top_p", complaint):
            return replace(self, own_sampling=True)
        if self.efforts_refused < len(dialect.efforts) and re.search("(?i)reasoning|think", complaint):
            return replace(self, efforts_refused=self.efforts_refused + 1)
        return None


def _efforts(*levels: str) -> tuple[Fields, ...]:
    return tuple({"reasoning_effort": level} for level in levels)


def _common(sampling: "Sampling") -> Fields:
    return {"temperature": sampling.temperature, "top_p": sampling.top_p}


def _unusual(sampling: "Sampling") -> Fields:
    # Newer models refuse these fields even at their default of 1.
    return {name: value for name, value in _common(sampling).items() if value != 1}


def _vllm(sampling: "Sampling") -> Fields:
    own = {"top_k": sampling.top_k or -1, "min_p": 0.0, "repetition_penalty": 1.0}
    return _common(sampling) | own | _NO_THINKING


def _llama_cpp(sampling: "Sampling") -> Fields:
    return _common(sampling) | {"top_k": sampling.top_k, "min_p": 0.0} | _NO_THINKING


def _transformers(sampling: "Sampling") -> Fields:
    # A temperature alone leaves it greedy.
    config = {"do_sample": sampling.temperature > 0, "top_k": sampling.top_k}
    return _common(sampling) | {"generation_config": json.dumps(config)} | _NO_THINKING


OPENAI = Dialect(
    lambda sampling: _unusual(sampling) | {"store": False},
    "max_completion_tokens",
    most_biases=1024,
    picture_detail="high",
    efforts=_efforts("none", "low"),
)
# Its schemas cannot count a list's items. Older models take a temperature, and newer ones refuse it.
ANTHROPIC = Dialect(
    _unusual, has_schemas=False, has_seeds=False, efforts=({"thinking": {"type": "disabled"}},)
)
GEMINI = Dialect(_unusual, has_schemas=False, has_seeds=False, efforts=_efforts("none", "minimal", "low"))
# A schema would be passed on to whoever serves the model, who may refuse it.
OPENROUTER = Dialect(
    _unusual, has_schemas=False, efforts=({"reasoning": {"effort": "none"}}, {"reasoning": {"effort": "low"}})
)
OLLAMA = Dialect(_common, efforts=_efforts("none"))
LLAMA_CPP = Dialect(_llama_cpp)
VLLM = Dialect(_vllm, most_biases=1024)
TRANSFORMERS = Dialect(_transformers, has_schemas=False)
