"""Forms: what a step wants to know of one picture, and which replies will do.

A form keeps the usable part of each round of replies, and asks again for the rest.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wisecrack.models.interface import Reply
from wisecrack.models.thinking import without_thinking
from wisecrack.models.wrappers import LINE_FIELDS, unwrapped
from wisecrack.prompting.flaws import is_echo, is_loop, is_refusal, stops_short, words
from wisecrack.prompting.originality import LearnedLines
from wisecrack.prompting.replies import (
    capitalised,
    first_line,
    list_items,
    prose,
    reasoning_and_caption,
    whole_sentences,
)

# Another round means reading the prompt again, while a few more replies side by side cost little.
TRIES_ON_A_RETRY = 3
ROUNDS_TO_COMPLETE = 4  # after these, some lines will do in place of all
CUT_OFF = "was cut off"
_CHOICE_FIELDS = ("number", "choice", "best", "selection", "selected", "index", *LINE_FIELDS)


@dataclass
class Form(ABC):
    # By the index of the question, or of the list's item.
    answers: dict[int, str] = field(default_factory=dict, init=False)
    fault: str = field(default="", init=False)  # of the latest reply that would not do

    @property
    def items(self) -> int:
        """The length of the list that one reply should hold, if any."""
        return 0

    @abstractmethod
    def questions(self) -> list[str]:
        """What to ask next; nothing once the form is complete."""

    @abstractmethod
    def take(self, replies: Sequence[Reply]) -> None:
        """Read one reply to each of `questions()`."""


@dataclass
class Statement(Form):
    """One piece of prose. With `trim`, a reply that was cut off counts up to its last full stop."""

    question: str
    trim: bool

    def questions(self) -> list[str]:
        return [] if self.answers else [self.question]

    def take(self, replies: Sequence[Reply]) -> None:
        (reply,) = map(_answer_of, replies)
        if self.trim and reply.cut_off and (finished := whole_sentences(reply.text)):
            reply = replace(reply, text=finished, cut_off=False)
        text = prose(reply.text)
        self.fault = _fault_of_reply(reply) or _fault_of_text(text)
        if not self.fault:
            self.answers[0] = text


@dataclass
class Reasoned(Form):
    """A whole reply in which reasoning leads up to a labelled caption."""

    question: str

    def questions(self) -> list[str]:
        return [] if self.answers else [self.question]

    def take(self, replies: Sequence[Reply]) -> None:
        (reply,) = map(_answer_of, replies)
        parts = reasoning_and_caption(reply.text)
        self.fault = _fault_of_reply(reply) or (
            _fault_of_text(parts["caption"]) if parts else "labels no caption"
        )
        if not self.fault:
            self.answers[0] = reply.text


@dataclass
class Lines(Form):
    """One new line for each prompt, each from a reply of its own."""

    prompts: Sequence[str]
    opening: str
    enough: int | None = None
    learned: LearnedLines | None = None
    rounds: int = field(default=0, init=False)

    def questions(self) -> list[str]:
        return [self.prompts[index] for index in self._wanted()]

    def take(self, replies: Sequence[Reply]) -> None:
        for index, reply in zip(self._wanted(), map(_answer_of, replies), strict=True):
            text = capitalised(first_line(reply.text))
            if fault := _fault_of_reply(reply) or _fault_of_text(text) or self._staleness(text, index):
                self.fault = fault
            else:
                self.answers.setdefault(index, text)
        self.rounds += 1

    def _wanted(self) -> list[int]:
        enough = 1 if self.rounds >= ROUNDS_TO_COMPLETE else self.enough
        if enough and len(self.answers) >= enough:
            return []
        missing = [index for index in range(len(self.prompts)) if index not in self.answers]
        return missing * (TRIES_ON_A_RETRY if self.rounds else 1)

    def _staleness(self, text: str, index: int) -> str:
        if is_echo(text.removeprefix(self.opening), self.prompts[index]):
            return "only repeats the prompt"
        if self.learned and self.learned.has(text):
            return "is a line that it was trained on"
        return "repeats another" if words(text) in map(words, self.answers.values()) else ""


@dataclass
class Listing(Form):
    """`count` different lines from one reply. Until one has them all, it keeps the fullest with half.

    If `aligned`, an item's place says what it answers, so a spare one cannot stand in for a bad one.
    """

    question: str
    count: int
    aligned: bool

    @property
    def items(self) -> int:
        return self.count

    def questions(self) -> list[str]:
        return [] if len(self.answers) == self.count else [self.question]

    def take(self, replies: Sequence[Reply]) -> None:
        (reply,) = map(_answer_of, replies)
        items = [] if reply.refused else list_items(reply.text)[: -1 if reply.cut_off else None]
        firsts: dict[tuple[str, ...], tuple[int, str]] = {}
        for place, item in enumerate(items):
            if not _fault_of_text(item):
                firsts.setdefault(tuple(words(item)), (place, item))
        places = firsts.values() if self.aligned else enumerate(item for _, item in firsts.values())
        usable = {place: item for place, item in places if place < self.count}
        if len(usable) > len(self.answers) and 2 * len(usable) >= self.count:
            self.answers = usable
        self.fault = _fault_of_reply(reply) or f"lists {len(usable)} usable items, not {self.count}"


@dataclass
class Choice(Form):
    """One of the options, which the reply names by its number or quotes."""

    question: str
    options: Sequence[str]

    def questions(self) -> list[str]:
        return [] if self.answers else [self.question]

    def take(self, replies: Sequence[Reply]) -> None:
        (reply,) = map(_answer_of, replies)
        text = unwrapped(reply.text, _CHOICE_FIELDS)
        named = [int(number) - 1 for number in re.findall(r"^\W*(\d{1,4})(?:\W*$|\**[.):\n\uff0e])", text)]
        self.fault = "" if named and not reply.refused else _fault_of_reply(reply)
        named = named or [index for index, option in enumerate(self.options) if option in text]
        named = named or [int(number) - 1 for number in set(re.findall(r"\d{1,4}", text))]
        if not self.fault and len(named) == 1 and 0 <= named[0] < len(self.options):
            self.answers = {named[0]: self.options[named[0]]}
        self.fault = self.fault or "names no single candidate"


def _answer_of(reply: Reply) -> Reply:
    """Without its thinking, in which a model may weigh a refusal or another answer."""
    return replace(reply, text=without_thinking(reply.text))


def _fault_of_reply(reply: Reply) -> str:
    if reply.refused or is_refusal(reply.text):
        return "is a refusal"
    return CUT_OFF if reply.cut_off else ""


def _fault_of_text(text: str) -> str:
    if is_refusal(text):
        return "is a refusal"
    if sum(character.isalpha() for character in text) < 2:
        return "is empty"
    if stops_short(text):
        return CUT_OFF
    return "goes in a loop" if is_loop(text) else ""
