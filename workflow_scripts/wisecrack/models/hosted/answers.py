"""Reads a server's answer, and gives it the form that a local model's reply has."""

import re
from dataclasses import replace

from pydantic import AliasChoices, AliasPath, BaseModel, Field, NonNegativeInt
from pydantic_core import from_json

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.estimate import Usage, priced
from wisecrack.models.hosted.faults import LostAnswerError
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Reply, Request

REFUSED = Reply("", refused=True)

_QUOTES = '"“”'
_NUMBER = re.compile(r"^\d{1,3}[.)]\s+")
# Headings, and lines that end with a colon, with more to come after them.
_PREAMBLE = re.compile(r"\A(?:\s*+(?:#+ .*|.*:[ *\r]*)\n\s*+(?=\S))+")
# Cut at its first full stop, this would no longer read as a refusal.
_APOLOGY = re.compile(r"\s*(?:I.m |I am )?sorry[.!]\s+I(?: can.?t| cannot| won.t|.m unable)", re.IGNORECASE)


class Tokens(BaseModel):
    prompt_tokens: NonNegativeInt
    completion_tokens: NonNegativeInt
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

    message: _Message = Field(validation_alias=AliasPath("choices", 0, "message"))
    finish_reason: str | None = Field(default=None, validation_alias=AliasPath("choices", 0, "finish_reason"))
    usage: Tokens | None = None

    @property
    def answer(self) -> Reply:
        if self.message.refusal or self.finish_reason == "content_filter":
            return REFUSED
        return Reply(self.message.content or "", cut_off=self.finish_reason == "length")

    @property
    def is_all_reasoning(self) -> bool:
        has_reasoned = self.message.reasoning or (self.usage and self.usage.reasoning_tokens)
        return bool(has_reasoned) and self.answer == Reply("", cut_off=True)


class _Listed(BaseModel):
    items: list[str]


def usage_in(completion: Completion, server: Server) -> Usage | None:
    tokens = completion.usage
    return priced(server, tokens.prompt_tokens, tokens.completion_tokens) if tokens else None


def answer_in(completion: Completion, server: Server) -> Reply:
    if completion.finish_reason in ("abort", "error"):
        raise LostAnswerError(f"the server broke off its answer: {completion.finish_reason}")
    # Asking again would pay for the same empty reply, for every picture.
    if completion.is_all_reasoning and not server.reasoning_tokens:
        raise WisecrackError(
            "the model spent a whole reply on hidden reasoning; "
            "set server.reasoning_effort to none, or give it room with server.reasoning_tokens"
        )
    return completion.answer


def reply_to(request: Request, answer: Reply) -> Reply:
    if answer.refused:
        return answer
    if request.items:
        return replace(answer, text=_as_numbered_list(answer.text))
    # A local model starts on the answer itself. A preamble would take the opening, or meet the stop.
    said = _PREAMBLE.sub("", answer.text) if request.opening or request.sampling.stop else answer.text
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
    pattern = r"(?:[^\n:]*:)??[\s*]*" + spelt + (r"\b" if ends_in_word else "") + r"\**"
    if begun := re.match(pattern, text, re.IGNORECASE):
        return text[begun.end() :]
    return " " * ends_in_word + text.lstrip()


def _end_of_first_stop(text: str, stops: tuple[str, ...]) -> int | None:
    # Blank lines and an opening quotation mark come before the reply, so they do not end it.
    start = len(text) - len(text.lstrip(_QUOTES + " \n"))
    return min((text.index(stop, start) + len(stop) for stop in stops if stop in text[start:]), default=None)
