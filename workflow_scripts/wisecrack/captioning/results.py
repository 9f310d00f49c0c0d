"""What is asked of a captioner, and what comes back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

type OnStep = Callable[[str, str], None]


@dataclass(frozen=True)
class Wishes:
    n: int | None = None  # None: as many as the command prints
    corrections: Mapping[str, str] = field(default_factory=dict)  # the user's own text, by step
    context: str = ""  # what the eye cannot know, which is added to the first step's text
    take: int = 0  # each further take gives other captions


@dataclass(frozen=True)
class Caption:
    """`steps` has the text of each step that led to it, by name and in order."""

    text: str
    steps: dict[str, str] = field(repr=False)

    def __str__(self) -> str:
        return self.text
