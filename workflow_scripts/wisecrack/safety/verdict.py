"""Reads a rating and its reason from a strong model's reply. In doubt, there is no rating."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from wisecrack.models.interface import Reply
from wisecrack.models.wrappers import labelled
from wisecrack.prompting.flaws import is_refusal
from wisecrack.prompting.forms import CUT_OFF, Form
from wisecrack.prompting.replies import prose
from wisecrack.safety.scale import Rating

# A digit alone: no part of a longer number, a range, another scale, or the Japanese for "is not".
_DIGIT = r"""([1-4]) (?:\.0)? (?:[ *]*(?:/|out\ of)\ ?4)?
    (?! \d | [.,]\d | [ *]*(?:[-\u2013~〜/]|to|or|out\ of|から|か)\ ?\d | 点?では )"""
_STATED = re.compile(
    rf"""(?: "?(?:rating|score|評価|評点) (?:\ ?\([^()]*\))? [ *"】]* [:は\n]
           | \bI(?:.d|\ would)?\ rate\ (?:it|this)(?:\ caption)?(?:\ as)?(?:\ a)?
         ) [\s*"\[(「]* {_DIGIT} (?:[*"\])」点.。]|です)*""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE = re.compile(rf"^[ *]* {_DIGIT} [ *]* (?:[.。]?$|[:=\u2013\u2014-])", re.MULTILINE | re.VERBOSE)
_LABEL = re.compile(r'^\W*(?:reason(?:ing)?|explanation|理由)[ *"]*[:】][ *"]*', re.IGNORECASE)
_LEFTOVERS = " *{},-:【\u2013\u2014"


@dataclass
class Verdict(Form):
    """A rating of `caption`. A refusal is final: asking until the model gives in could pass the caption."""

    question: str
    caption: str
    rating: Rating | None = field(default=None, init=False)
    refused: bool = field(default=False, init=False)

    def questions(self) -> list[str]:
        return [] if self.rating or self.refused else [self.question]

    def take(self, replies: Sequence[Reply]) -> None:
        (reply,) = replies
        text, caption = (unicodedata.normalize("NFKC", part) for part in (reply.text, self.caption))
        # A caption must not rate itself by being quoted.
        if _STATED.search(caption) or is_refusal(caption) or labelled(caption) != caption:
            text = text.replace(caption, "…")
        text = labelled(text)
        self.refused = reply.refused or is_refusal(text)
        self.fault = CUT_OFF if reply.cut_off else ""
        if not (self.refused or reply.cut_off):
            self.rating = _read(text)


def _read(text: str) -> Rating | None:
    pattern = _STATED if _STATED.search(text) else _BARE
    match list(set(pattern.findall(text))):
        case [digit]:
            rest = prose(pattern.sub("", text)).strip(_LEFTOVERS)
            reason = _LABEL.sub("", rest).strip(_LEFTOVERS)
            return Rating(int(digit), reason.strip('" ,') if reason.count('"') % 2 else reason)
    return None
