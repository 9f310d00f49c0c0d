"""Takes an answer out of the JSON, tags or code fence that a model put around it unasked."""

import ast
import html
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from wisecrack.models.thinking import without_thinking

# The fields that may hold an answer, likeliest first. "caption" also finds "funny_captions".
ANSWER_FIELDS = ("answer", "response", "reply", "output", "result", "item", "text", "content")
LINE_FIELDS = ("caption", "joke", "resolution", *ANSWER_FIELDS)
_ASIDE = re.compile(r"reason|expla|thought|think|rationale|analys|why|note|error|confidence", re.IGNORECASE)

_FENCE = re.compile(r"(?:`{3,}|^~{3,})(?:[\w+-]*[ \r]*\n|json\b)?", re.MULTILINE)
_MARKUP = re.compile(r"<\|[\w-]+\|>|<end_of_turn>|</?(?:s|b|i|em|strong)>")
_LONE_TAG = re.compile(r"</?(?:answer|caption|description|output|response)>")
_BOXED = re.compile(r"\$*\\boxed\{(?:\\text\{([^{}]*)\}|([^{}]*))\}\$*")
_ELEMENT = re.compile(r"<(\w+)(?: [^<>]*)?>(.*?)</\1>", re.DOTALL)
# Both kinds of structure begin a line or follow a label, and end a line. Elsewhere they are part of a joke.
_START = re.compile(
    r"""(?:^|(?<=[:\uff1a]))[ \t`]* (?P<structure> \{\s*["'] | \[\s*["'{] | <\w+(?:\ [^<>]*)?> )""",
    re.MULTILINE | re.VERBOSE,
)
_END = re.compile(r"[ \t\r,.`]*(?:$|(?=<\w))", re.MULTILINE)
_STRING_OR_BRACKET = re.compile(r""" "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | [][{}] """, re.VERBOSE)


@dataclass(frozen=True)
class _Structure:
    start: int
    end: int
    value: Any  # None if it cannot be read


def unwrapped(text: str, fields: Sequence[str] = LINE_FIELDS, *, every_field: bool = False) -> str:
    """The answer as plain text. Where no field is known, it is the longest, or else `every_field`."""
    text = _undressed(text)
    return "\n".join(_answers(text, fields, every_field)) or _LONE_TAG.sub("", _rewritten(text, labels=False))


def wrapped_items(text: str) -> list[str]:
    """The items of a list in JSON or tags, if there is one."""
    return _answers(_undressed(text), LINE_FIELDS, every_field=False)


def labelled(text: str) -> str:
    """The reply with each field of its JSON or tags as a line, "name: value"."""
    return _rewritten(_undressed(text), labels=True)


def _undressed(text: str) -> str:
    text = _MARKUP.sub("", without_thinking(text))
    return _FENCE.sub("\n", _BOXED.sub(r"\1\2", text))


def _answers(text: str, fields: Sequence[str], every_field: bool) -> list[str]:
    structures = list(_structures(text))
    values = [each.value for each in structures if _known_field(each.value, fields) is not None]
    # One that follows a finished answer is a remark on it.
    if not values and structures and text[: structures[0].start].rstrip("`* \t\r\n")[-1:] in ":\uff1a":
        values = [each.value for each in structures]
    return _texts(values, fields, every_field)


def _texts(value: Any, fields: Sequence[str], every_field: bool) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _texts(item, fields, every_field)]
    if not isinstance(value, dict):
        return [_encodable(value)] if isinstance(value, str | int) and not isinstance(value, bool) else []
    kept = [item for name, item in value.items() if not _ASIDE.search(str(name))]
    is_numbered = all(re.search(r"\d", str(name)) for name in value)
    if not is_numbered and (name := _known_field(value, fields)) is not None:
        return _texts(value[name], fields, every_field)
    if is_numbered or every_field:
        return _texts(kept or [value.get("explanation")], fields, every_field)
    found = [_texts(item, fields, every_field) for item in kept or [value.get("explanation")]]
    return max(found, key=lambda texts: sum(map(len, texts)))


def _known_field(value: Any, fields: Sequence[str]) -> Any:
    names = [name for name in value if not _ASIDE.search(str(name))] if isinstance(value, dict) else []
    matches = (
        name
        for field in fields
        for name in sorted(names, key=lambda name: len(str(name)))
        if re.search(rf"(?:^|[\W_]|(?=[A-Z]))(?i:{field})s?$", str(name))
    )
    return next(matches, None)


def _rewritten(text: str, *, labels: bool) -> str:
    for each in reversed(list(_structures(text))):
        lines = "\n".join(_labelled_lines(each.value, "")) if labels else ""
        text = f"{text[: each.start]}\n{lines}\n{text[each.end :]}"
    return text


def _labelled_lines(value: Any, label: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _labelled_lines(item, str(name).replace("_", " ") + ": ")
    elif isinstance(value, list):
        for item in value:
            yield from _labelled_lines(item, label)
    elif value is not None:
        yield _encodable(f"{label}{value}")


def _encodable(value: object) -> str:
    """JSON can spell half of an emoji, which no file can hold."""
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _structures(text: str) -> Iterator[_Structure]:
    position = 0
    while found := _START.search(text, position):
        start = found.start("structure")
        length, value = _tags(text[start:]) if text[start] == "<" else _json(text[start:])
        if length and (end := _END.match(text, start + length)):
            yield _Structure(found.start(), end.end(), value)
        position = max(found.end(), start + length)


def _tags(text: str) -> tuple[int, Any]:
    """The length and the value of the run of elements that starts the text."""
    fields, length = defaultdict(list), 0
    for element in _ELEMENT.finditer(text):
        if text[length : element.start()].strip():
            break
        inside = element[2].strip()
        inner_length, inner = _tags(inside)
        fields[element[1]].append(inner if inner_length == len(inside) else html.unescape(inside))
        length = element.end()
    return length, dict(fields)


def _json(text: str) -> tuple[int, Any]:
    """The same for JSON, which may be cut off, or written as Python would."""
    depth, length = 0, len(text)
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            length = token.end()
            break
    source = text[:length]
    with suppress(ValueError, RecursionError):
        if depth:
            return length, from_json(source.strip(), allow_partial="trailing-strings")
        return length, json.loads(source, strict=False)
    with (
        suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return length, ast.literal_eval(source)
    return length, None
