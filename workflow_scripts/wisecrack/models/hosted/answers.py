"""Reads a server's answer, and gives it the form that a local model's reply has."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, NonNegativeInt, ValidationError
from pydantic_core import from_json

from wisecrack.models.hosted.estimate import Usage, priced
from wisecrack.models.hosted.faults import LostAnswerError, SetUpError, ThinkingError, fault_of, quoted
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Reply, Request
from wisecrack.models.thinking import is_empty, without_thinking
from wisecrack.models.wrappers import unwrapped

REFUSED = Reply("", refused=True)

_QUOTES = '"“”'
_NUMBER = re.compile(r"^\d{1,3}[.)]\s+")
_LABEL = re.compile(r"\A[\s*]*(?:caption|description|answer)\**:\**", re.IGNORECASE)
# Headings, and lines that end with a colon, with more to come after them.
_PREAMBLE = re.compile(r"\A(?:\s*+(?:#+ .*|.*:[ *\r]*)\n\s*+(?=\S))+")
# Cut at its first full stop, this would no longer read as a refusal.
_APOLOGY = re.compile(r"\s*(?:I.m |I am )?sorry[.!]\s+I(?: can.?t| cannot| won.t|.m unable)", re.IGNORECASE)


class Tokens(BaseModel):
    prompt_tokens: NonNegativeInt
    completion_tokens: NonNegativeInt
    total_tokens: int | None = None
    reasoning_tokens: int | None = Field(
        default=None, validation_alias=AliasPath("completion_tokens_details", "reasoning_tokens")
    )


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = Field(
        default=None, validation_alias=AliasChoices("reasoning", "reasoning_content")
    )


class Completion(BaseModel):
    """The part of a chat completion that we use. Unlike the SDK's type, this one checks what it is given."""

    choice: dict[str, Any] = Field(validation_alias=AliasPath("choices", 0))
    message: _Message = Field(default=_Message(), validation_alias=AliasPath("choices", 0, "message"))
    finish_reason: str | None = Field(default=None, validation_alias=AliasPath("choices", 0, "finish_reason"))
    usage: Tokens | None = None

    @property
    def answer(self) -> Reply:
        if self.message.refusal or (self.finish_reason or "").startswith(("content_filter", "refusal")):
            return REFUSED
        return Reply(self.message.content or "", cut_off=self.finish_reason == "length")

    def is_all_reasoning(self, server: Server) -> bool:
        # Anthropic and Gemini show no sign of it, but for the bill.
        has_reasoned = self.message.reasoning or (
            self.usage and (self.usage.reasoning_tokens or server.is_paid)
        )
        return bool(has_reasoned) and self.answer == Reply("", cut_off=True)


class _Listed(BaseModel):
    items: list[str]


def usage_in(completion: Completion, server: Server) -> Usage | None:
    tokens = completion.usage
    if tokens is None:
        return None
    # Gemini counts its thinking in the total alone.
    written = max(tokens.completion_tokens, (tokens.total_tokens or 0) - tokens.prompt_tokens)
    return priced(server, tokens.prompt_tokens, written)


def completion_in(body: Any, key: str | None) -> Completion:
    """Reads a body that came with status 200, which some servers also give to their errors."""
    with suppress(ValidationError):
        completion = Completion.model_validate(body)
        if completion.finish_reason or completion.choice.keys() & {"message", "error"}:
            return completion
    if isinstance(body, dict) and any(map(body.get, ("error", "detail", "message"))):
        raise fault_of(200, body, {}, key)
    if isinstance(body, str) and body.lstrip().startswith("<"):
        raise SetUpError("address", f"a web page came in place of an answer ({quoted(body, key)})")
    raise LostAnswerError(f"the answer was malformed ({quoted(body, key)})")


def answer_in(completion: Completion, server: Server, key: str | None) -> Reply:
    error = completion.choice.get("error")
    if error or completion.finish_reason in ("abort", "error"):
        said = error.get("message", error) if isinstance(error, dict) else error or completion.finish_reason
        raise LostAnswerError(f"the server broke off its answer: {quoted(said, key)}")
    # Asking again would pay for the same empty reply, for every picture.
    if completion.is_all_reasoning(server) and not server.reasoning_tokens:
        raise ThinkingError(
            "the model spent a whole reply on hidden reasoning; "
            "set server.reasoning_effort to none, or give it room with server.reasoning_tokens"
        )
    return completion.answer


def reply_to(request: Request, answer: Reply) -> Reply:
    if answer.refused:
        return answer
    if is_empty(answer):
        return replace(answer, text="")
    if request.items:
        return replace(answer, text=_as_numbered_list(without_thinking(answer.text)))
    if not (request.opening or request.sampling.stop):
        return answer
    # A local model starts on the answer itself. Anything before it would take the opening, or meet the stop.
    said = _PREAMBLE.sub("", unwrapped(answer.text))
    text = _after_opening(said, request.opening)
    end = _end_of_first_stop(text, request.sampling.stop)
    if end is None:
        return replace(answer, text=text)
    return REFUSED if _APOLOGY.match(said) else Reply(text[:end])


def _as_numbered_list(text: str) -> str:
    """A server may ignore the schema. Its text is then left for the tolerant reader."""
    inside_braces = text[max(text.find("{"), 0) :]
    try:
        items = _Listed.model_validate(from_json(inside_braces, allow_partial="trailing-strings")).items
    except ValueError:
        return text
    lines = (_NUMBER.sub("", " ".join(item.split())) for item in items)
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


def _after_opening(text: str, opening: str) -> str:
    """What continues the opening, whether the model began with it, with a preamble first, or not at all."""
    if not opening:
        return text
    ends_in_word = opening[-1].isalnum()
    spelt = "".join(f"[{_QUOTES}]" if letter in _QUOTES else re.escape(letter) for letter in opening)
    pattern = r"\s*(?:[^\n:]*:)??[\s*]*" + spelt + (r"\b" if ends_in_word else "") + r"\**"
    if begun := re.match(pattern, text, re.IGNORECASE):
        return text[begun.end() :]
    return " " * ends_in_word + _LABEL.sub("", text).lstrip()


def _end_of_first_stop(text: str, stops: tuple[str, ...]) -> int | None:
    # Blank lines and an opening quotation mark come before the reply, so they do not end it.
    start = len(text) - len(text.lstrip(_QUOTES + " \n"))
    return min((text.index(stop, start) + len(stop) for stop in stops if stop in text[start:]), default=None)
