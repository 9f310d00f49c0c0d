"""A sentence in the making, whose keywords no edit can touch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

from wisecrack.errors import WisecrackError
from wisecrack.sarcasm.cbart.corpus import MOST_TOKENS
from wisecrack.sarcasm.cbart.examples import Label, template
from wisecrack.sarcasm.cbart.spacing import capitalised, detokenised
from wisecrack.sarcasm.cbart.vocabulary import CbartVocabulary

FULL_LENGTH = 42  # with <s> and </s>; a longer draft grows no more
_KEYWORD = "\0"  # stands in while the spacing is mended; no writable token holds it


class Permission(Enum):
    LOCKED = auto()  # <s>, and all of a keyword or phrase but its first token
    INSERT_ONLY = auto()  # that first token, and </s>
    FREE = auto()  # what the model wrote


@dataclass(frozen=True)
class Draft:
    keywords: list[str]
    tokens: list[int]
    permissions: list[Permission]

    @classmethod
    def of(cls, keywords: Sequence[str], vocabulary: CbartVocabulary) -> Self:
        keywords = [" ".join(words) for keyword in keywords if (words := keyword.split())]
        tokens, permissions = [vocabulary.start], [Permission.LOCKED]
        for pieces in [*vocabulary.encode(keywords), [vocabulary.end]]:
            tokens += pieces
            permissions += [Permission.INSERT_ONLY] + [Permission.LOCKED] * (len(pieces) - 1)
        if len(tokens) - 2 > MOST_TOKENS:
            raise WisecrackError(
                f"CBART takes keywords of at most {MOST_TOKENS} tokens in all, "
                f"and those from {keywords[0][:40]!r} on have {len(tokens) - 2}"
            )
        return cls(keywords, tokens, permissions)

    def masked(self, labels: Sequence[int], mask: int) -> Self:
        """The decoder's template, from those of the labels that are allowed."""
        allowed = [self._allowed(Label(label), p) for label, p in zip(labels, self.permissions, strict=True)]
        permissions = []
        for label, permission in zip(allowed, self.permissions, strict=True):
            permissions += [Permission.FREE, permission] if label == Label.INSERT else [permission]
        return replace(self, tokens=template(self.tokens, allowed, mask), permissions=permissions)

    def follows_keyword(self, place: int) -> bool:
        return place > 1 and self.permissions[place - 1] != Permission.FREE

    def text(self, vocabulary: CbartVocabulary) -> str:
        """An ordinary sentence, with each keyword as it was given."""
        stand_ins = {Permission.LOCKED: "", Permission.INSERT_ONLY: f" {_KEYWORD}"}
        pieces = (
            stand_ins.get(permission, vocabulary.pieces[token])
            for token, permission in zip(self.tokens[:-1], self.permissions[:-1], strict=True)
        )
        between = detokenised("".join(pieces)).split(_KEYWORD)
        return capitalised("".join(a + b for a, b in zip(between, [*self.keywords, ""], strict=True)))

    def _allowed(self, label: Label, permission: Permission) -> Label:
        if label == Label.INSERT and len(self.tokens) > FULL_LENGTH:
            label = Label.REPLACE
        if permission == Permission.LOCKED or (permission, label) == (Permission.INSERT_ONLY, Label.REPLACE):
            return Label.KEEP
        return label
