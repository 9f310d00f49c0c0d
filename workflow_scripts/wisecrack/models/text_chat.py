"""Prompts for a model that sees no picture: a user's turn if they are `as_chat`, or else text to continue."""

from functools import lru_cache
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.models.chat import RECENT_TEXTS, Chat
from wisecrack.models.interface import Example, Request

# In a system message, this stops SmolLM3's template from adding a preamble and the date.
OVERRIDE = "/system_override"
# For the templates that tell the date whatever they are given: a reply must not depend on the day.
FIXED_DATE = "{% macro strftime_now(format) %}01 January 2025{% endmacro %}"


class TextChat(Chat):
    def __init__(self, name: str, tokenizer: Any, end_tokens: list[int]) -> None:
        # The tokenizer's is the end of a turn, which is what a student must learn to write.
        super().__init__(tokenizer, [tokenizer.eos_token_id, *end_tokens])
        self._last_tokens |= set(tokenizer.all_special_ids)
        self._name = name
        self.text = lru_cache(RECENT_TEXTS)(self._text)

    def is_chat(self, question: Request | Example) -> bool:
        return question.as_chat and bool(self.tokenizer.chat_template)

    def inputs(self, rows: list[list[int]]) -> Any:
        """A batch for transformers, padded on the left."""
        return self.tokenizer.pad(
            {"input_ids": rows}, return_attention_mask=True, padding_side="left", return_tensors="pt"
        )

    def _text(self, prompt: str, opening: str) -> str:
        template = self.tokenizer.get_chat_template()
        system = [{"role": "system", "content": OVERRIDE}] * (OVERRIDE in template)
        text = self.tokenizer.apply_chat_template(
            [*system, {"role": "user", "content": self._plain(prompt)}],
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,  # reasoning would use up the reply's tokens, and the bias would fall on it
            chat_template=FIXED_DATE + template,
        )
        return self._continued(text, opening)

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _prompt_tokens(self, question: Request | Example, prompt: str) -> list[int]:
        if question.picture:
            raise WisecrackError(f"{self._name} reads only text, and this step asks it about a picture")
        if self.is_chat(question):
            return self.encode(self.text(prompt, question.opening))
        # After the end of a document, a model starts a new one.
        return self._as_written(f"{prompt} {question.opening}".rstrip(" "), True) or self.end_tokens[:1]

    def _target(self, example: Example, answer: str) -> list[int]:
        if self.is_chat(example):
            return self._closed(self.text(example.prompt, example.opening), answer)
        # The ending is a line break, as in the text that such a model has learned from.
        return self._as_written(f" {answer}\n", False)

    def _as_written(self, text: str, is_start: bool) -> list[int]:
        """A "</s>" in it stays text."""
        options = {"add_special_tokens": is_start, "split_special_tokens": True, "verbose": False}
        return list(self.tokenizer.encode(text, **options))
