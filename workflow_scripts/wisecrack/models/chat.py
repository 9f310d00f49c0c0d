"""Turns prompts and answers into the tokens that one model expects, and its tokens into replies."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.models.interface import Example, Request
from wisecrack.models.trees import Tree

RECENT_TEXTS = 64


class Chat(ABC):
    def __init__(self, tokenizer: Any, end_tokens: list[int]) -> None:
        self.tokenizer = tokenizer
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        # Some models name the end of a document, and leave the end of a turn to their tokenizer.
        self.end_tokens: list[int] = list(dict.fromkeys([*end_tokens, tokenizer.eos_token_id]))
        self._last_tokens = set(self.end_tokens)
        # Not every control token is marked special: Qwen's <think> is not.
        added = tokenizer.added_tokens_decoder.values()
        controls = [token.content for token in added if token.special or token.content.startswith("<")]
        self._controls = re.compile("|".join(map(re.escape, controls)))
        # Hundreds of thousands of training captions share one prompt.
        self.encode = lru_cache(RECENT_TEXTS)(self._encode)

    def request_tree(self, request: Request) -> Tree:
        return Tree.of(request.picture, [self._prompt_tokens(request, text) for text in request.prompts])

    def example_tree(self, example: Example) -> tuple[Tree, list[list[int]]]:
        """A tree in which each token of a branch predicts one target, and those targets."""
        *trunk, last = self._prompt_tokens(example, example.prompt)
        targets = [self._target(example, answer) for answer in example.answers]
        return Tree(example.picture, trunk, [[last, *target[:-1]] for target in targets]), targets

    def answered(self, prompt: str, answer: str) -> tuple[str, list[int]]:
        """A rendered prompt continued by an answer, and the tokens that this adds."""
        whole = self._continued(prompt, answer.strip())
        before, after = self.encode(prompt), self._encode(whole)
        if after[: len(before)] != before:
            raise WisecrackError(f"the tokenizer joins the end of the prompt to the answer {answer!r}")
        return whole, after[len(before) :]

    def decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    def reply_ends(self, stop: Sequence[str]) -> Callable[[int], bool]:
        """Tells whether a token is a reply's last."""
        return cache(lambda token: token in self._last_tokens or any(s in self.decode([token]) for s in stop))

    @abstractmethod
    def _encode(self, text: str) -> list[int]:
        """The tokens of a rendered chat."""

    @abstractmethod
    def _prompt_tokens(self, question: Request | Example, prompt: str) -> list[int]:
        """All that the model reads before it writes: one of the question's prompts, and the opening."""

    @abstractmethod
    def _target(self, example: Example, answer: str) -> list[int]:
        """The tokens of an answer, and of its ending."""

    def _closed(self, prompt: str, answer: str) -> list[int]:
        # Chat templates differ on whether an answer gets an ending, and without one it never stops.
        return [*self.answered(prompt, answer)[1], self.end_tokens[0]]

    def _continued(self, text: str, words: str) -> str:
        return text + ("" if not words or text[-1].isspace() else " ") + self._plain(words)

    def _plain(self, text: str) -> str:
        """Break up control tokens, so that "<image>" in a caption stays text."""
        return self._controls.sub(lambda control: f"{control[0][0]} {control[0][1:]}", text)
