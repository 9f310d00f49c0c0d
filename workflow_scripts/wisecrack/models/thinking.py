"""Tells a model's answer from the thinking that some servers and templates leave in front of it."""

import re

from wisecrack.models.interface import Reply

_NAME = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning|scratchpad)"
_START = rf"(?:<{_NAME}>|\[(?-i:THINK)\]|◁think▷|<\|channel\|?>(?:analysis|thought)|<\|begin_of_thought\|>)"
_END = rf"(?:</{_NAME}>|\[/THINK\]|◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>|<\|end_of_thought\|>)"
_BLOCK = re.compile(rf"{_START}.*?{_END}\s*", re.IGNORECASE | re.DOTALL)
# A chat template may have written the start itself.
_UNOPENED = re.compile(rf"\A.*{_END}\s*", re.IGNORECASE | re.DOTALL)
# In the middle of a line, a tag that is never closed is only a word.
_UNCLOSED = re.compile(rf"(?:^[^\w\n]*?{_START}|{_START}[ \r]*$).*", re.IGNORECASE | re.DOTALL | re.MULTILINE)


def without_thinking(text: str) -> str:
    return _UNCLOSED.sub("", _UNOPENED.sub("", _BLOCK.sub("", text)))


def is_empty(reply: Reply) -> bool:
    """Whether a reply says nothing. A refusal says something, though it may have no text."""
    return not (reply.refused or without_thinking(reply.text).strip())
