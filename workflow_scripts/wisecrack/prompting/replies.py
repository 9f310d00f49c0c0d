"""Reads what a model wrote, however it was dressed up."""

import re

from wisecrack.models.wrappers import ANSWER_FIELDS, labelled, unwrapped, wrapped_items

# In the order of their strength: bullets under a numbered item are remarks on it.
_MARKERS = [
    re.compile(
        r"^[\s#*]*(?:(?i:caption|resolution|explanation|(?:back )?story|option|joke) #?"
        r"\d{1,3}\**(?:[.):]|\s*$)|\(?\d{1,3}(?:[.):、\uff0e\uff09\uff1a]|\s+[-\u2013])(?!\d))(?:\*\*)?"
    ),
    re.compile(r"^\s*\(?[a-zA-Z]\)\s"),
    re.compile(r"^\s*(?:[-*+\u2022\u2013\u2014]\s|・)"),
]
_TITLE = re.compile(r"^\s*(?:#+ .*|.*[:\uff1a][\s*]*|\*\*[^*]*[^*.!?\"”]\*\*\s*)$")
_CHATTER = re.compile(
    r"^\W*(?:(?:sure|certainly|of course|absolutely|okay|enjoy)\W*$"
    r"|let me know|(?:i )?hope (?:th|you)|(?:would you like|want|need) (?:me|more|another|a few))",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"^(?:(?:(?:best|funny|humorous) )*caption|description|answer"
    r"|(?:\w+[,!.] )?here(?:.s| is) [^:]*(?:caption|joke|description|picture|image)[^:]*):\s*",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'^["“”「](?P<inside>[^"“”「」]*)(?:["“”」](?P<after>\W*))?$')
_EMPHASISED = re.compile(r"^([*_`])([^*_`]+)\1$")
_SENTENCES = re.compile(r".*(?:[.!?](?!\w)|[。\uff01\uff1f])", re.DOTALL)
# The prompts of every language ask for this English label.
_CONCLUSION = re.compile(
    r"(?:^[ \t#*\d.)-]*(?:\w+ ){0,2}|(?<=[.!?。]) ?\**)caption\**(?: ?[:\uff1a]\**|[ \t]*$)",
    re.IGNORECASE | re.MULTILINE,
)


def prose(text: str) -> str:
    """The whole of what a reply says, as one line."""
    return _bare(" ".join(_unmarked(line) for line in _content_lines(_unwrapped_prose(text))))


def first_line(text: str) -> str:
    """The one line that was asked for, without the alternatives or the explanation that may follow."""
    return next((_bare(_unmarked(line)) for line in _content_lines(unwrapped(text))), "")


def list_items(text: str) -> list[str]:
    """The items of a list, which may be marked in any way, be JSON, or be plain lines."""
    if items := wrapped_items(text):
        # One field may hold the whole list as text.
        is_nested = len(items) == 1 and "\n" in items[0].strip()
        return list_items(items[0]) if is_nested else [_bare(_unmarked(item)) for item in items]
    text = unwrapped(text)
    lines = [line for line in text.splitlines() if line.strip()]
    marker = next((marker for marker in _MARKERS if any(map(marker.match, lines))), None)
    if marker is None:
        return [_bare(line) for line in _content_lines(text)]
    items = []
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        if marker.match(line):
            item = marker.sub("", line)
            if (not item.strip() or _TITLE.match(item)) and not (
                marker.match(below) or _CHATTER.match(below)
            ):
                item = ": ".join(part for part in (_bare(item).rstrip(":"), _bare(_unmarked(below))) if part)
            items.append(_bare(item))
    return items


def reasoning_and_caption(text: str) -> dict[str, str]:
    """What comes before the last label such as "Caption:", and the line after it. Empty with no label."""
    text = labelled(text)
    labels = list(_CONCLUSION.finditer(text))
    if not labels:
        return {}
    reasoning, rest = text[: labels[-1].start()], text[labels[-1].end() :]
    reasoning = " ".join(reasoning.replace("**", "").split()).removeprefix("reasoning: ")
    return {"reasoning": reasoning, "caption": first_line(rest)}


def whole_sentences(text: str) -> str:
    """What a reply that was cut off had finished saying."""
    finished = _SENTENCES.match(_unwrapped_prose(text))
    return finished[0] if finished else ""


def capitalised(text: str) -> str:
    """With a capital first, unless the first word is one like "eBay"."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def _unwrapped_prose(text: str) -> str:
    return unwrapped(text, ("description", *ANSWER_FIELDS), every_field=True)


def _content_lines(text: str) -> list[str]:
    """Without headings, a preamble, or an offer to go on."""
    lines = [line for line in text.splitlines() if line.strip()]
    kept = [line for line in lines if not (_TITLE.match(line) or _CHATTER.match(line))]
    # A line that stands alone is the answer, even in bold, unless it only announces one.
    return kept or [line for line in lines[-1:] if not line.rstrip("* ").endswith(":")]


def _unmarked(line: str) -> str:
    return next((marker.sub("", line) for marker in _MARKERS if marker.match(line)), line)


def _bare(text: str) -> str:
    """One line, without emphasis, a label, or quotation marks around the whole."""
    text = _LABEL.sub("", " ".join(re.sub(r"\*\*|^\s*(?:#+|>) ", "", unwrapped(text)).split()))
    text = _EMPHASISED.sub(r"\2", text)
    if quoted := _QUOTED.match(text):
        text = quoted["inside"].strip().removesuffix(",")
        if text[-1:].isalnum():
            text += re.sub(r"[^.!?]", "", quoted["after"] or "")[:1]
    return text.strip()
