"""Forms: what a step wants to know of one picture, and which replies will do.

A form keeps the usable part of each round of replies, and asks again for the rest.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from wisecrack.humor.replies import (
    capitalised,
    is_echo,
    is_loop,
    is_refusal,
    list_items,
    tidy,
    whole_sentences,
    words,
)
from wisecrack.models.interface import Reply

# Another round means reading the prompt again, while a few more replies side by side cost little.
TRIES_ON_A_RETRY = 3
CUT_OFF = "was cut off"


class Form(ABC):
    items = 0  # in the list that one reply should hold, if any

    def __init__(self) -> None:
        self.answers: dict[int, str] = {}  # by the index of the question, or of the list's item
        self.fault = ""  # what was wrong with the latest reply that would not do

    @abstractmethod
    def questions(self) -> list[str]:
        """What to ask next; nothing once the form is complete."""

    @abstractmethod
    def take(self, replies: Sequence[Reply]) -> None:
        """Read one reply to each of `questions()`."""


class Statement(Form):
    """One piece of prose. With `trim`, a reply that was cut off counts up to its last full stop."""

    def __init__(self, question: str, *, trim: bool) -> None:
        super().__init__()
        self._question, self._trim = question, trim

    def questions(self) -> list[str]:
        return [] if self.answers else [self._question]

    def take(self, replies: Sequence[Reply]) -> None:
        (reply,) = replies
        if self._trim and reply.cut_off and (finished := whole_sentences(reply.text)):
            reply = replace(reply, text=finished, cut_off=False)
        text = tidy(reply.text)
        self.fault = _fault(text, reply)
        if not self.fault:
            self.answers[0] = text


class Lines(Form):
    """One new line for each question, each from a reply of its own."""

    def __init__(self, questions: Sequence[str], opening: str) -> None:
        super().__init__()
        self._questions, self._opening = questions, opening
        self._asked = list(range(len(questions)))

    def questions(self) -> list[str]:
        return [self._questions[index] for index in self._asked]

    def take(self, replies: Sequence[Reply]) -> None:
        for index, reply in zip(self._asked, replies, strict=True):
            text = capitalised(tidy(reply.text))
            if fault := _fault(text, reply) or self._staleness(text, index):
                self.fault = fault
            else:
                self.answers.setdefault(index, text)
        self._asked = [index for index in range(len(self._questions)) if index not in self.answers]
        self._asked *= TRIES_ON_A_RETRY

    def _staleness(self, text: str, index: int) -> str:
        if is_echo(text.removeprefix(self._opening), self._questions[index]):
            return "only repeats the prompt"
        return "repeats another" if words(text) in map(words, self.answers.values()) else ""


class Listing(Form):
    """`count` different lines, all from one reply."""

    def __init__(self, question: str, count: int) -> None:
        super().__init__()
        self._question, self.items = question, count

    def questions(self) -> list[str]:
        return [] if self.answers else [self._question]

    def take(self, replies: Sequence[Reply]) -> None:
        (reply,) = replies
        items = list_items(reply.text)[: -1 if reply.cut_off else None][: self.items]
        usable = len({tuple(words(item)) for item in items if not _fault(item)})
        if usable == self.items:
            self.answers = dict(enumerate(items))
        else:
            too_few = f"lists {usable} usable items, not {self.items}"
            self.fault = _fault(tidy(reply.text), reply) or too_few


class Choice(Form):
    """One of the options, which the reply names by its number or quotes."""

    def __init__(self, question: str, options: Sequence[str]) -> None:
        super().__init__()
        self._question, self._options = question, options

    def questions(self) -> list[str]:
        return [] if self.answers else [self._question]

    def take(self, replies: Sequence[Reply]) -> None:
        (reply,) = replies
        named = [index for index, option in enumerate(self._options) if option in reply.text]
        named = named or [int(number) - 1 for number in set(re.findall(r"\d{1,4}", reply.text))]
        if len(named) == 1 and 0 <= named[0] < len(self._options):
            self.answers = {named[0]: self._options[named[0]]}
        else:
            self.fault = (
                "is a refusal" if reply.refused or is_refusal(reply.text) else "names no single candidate"
            )


def _fault(text: str, reply: Reply | None = None) -> str:
    if is_refusal(text) or (reply and reply.refused):
        return "is a refusal"
    if reply and reply.cut_off:
        return CUT_OFF
    if sum(character.isalpha() for character in text) < 2:
        return "is empty"
    return "goes in a loop" if is_loop(text) else ""
