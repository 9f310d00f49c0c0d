"""What a rater is shown, and what they answer. A ballot knows no method, so it cannot give one away."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from wisecrack.data.store import digest
from wisecrack.errors import WisecrackError
from wisecrack.voting.tasks import CRITERIA, LONGEST_REASON, TOP_SCORE, Task

Score = Annotated[float, Field(ge=0, le=TOP_SCORE)]


class Subject(NamedTuple):
    """What a rater has one say on. A choice depends on every caption shown; a rating only on its own."""

    picture: str
    captions: frozenset[str]


@dataclass(frozen=True)
class Ballot:
    task: Task
    picture: str  # the file's SHA-256
    captions: tuple[str, ...]  # all different, in the order shown

    @property
    def id(self) -> str:
        # The letter keeps a spreadsheet from reading it as a number.
        return f"q{digest([self.task, self.picture, self.captions])[:20]}"

    @property
    def subjects(self) -> list[Subject]:
        groups = [[caption] for caption in self.captions] if self.task == "criteria" else [[*self.captions]]
        return [Subject(self.picture, frozenset(group)) for group in groups]

    def shuffled(self, seed: int, rater: str) -> Self:
        """The order depends on the texts and the rater, and so is the same when they come back."""
        captions = sorted(self.captions)
        random.Random(digest([seed, rater, self.picture, captions])).shuffle(captions)
        return replace(self, captions=tuple(captions))


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    choice: int | None = None  # a caption's number, from 1
    ratings: list[dict[str, Score]] | None = None  # each caption's scores, by criterion
    reason: Annotated[str, Field(max_length=LONGEST_REASON)] = ""


@dataclass(frozen=True)
class Vote:
    rater: str
    ballot: Ballot
    answer: Answer

    def __post_init__(self) -> None:
        count, choice, ratings = len(self.ballot.captions), self.answer.choice, self.answer.ratings
        if self.ballot.task == "criteria":
            if choice is not None or [set(scores) for scores in ratings or []] != [set(CRITERIA)] * count:
                raise WisecrackError(f"each of the {count} caption(s) needs its {len(CRITERIA)} scores")
        elif ratings is not None or choice not in range(1, count + 1):
            raise WisecrackError(f"the choice must be a caption's number, from 1 to {count}")

    @property
    def chosen(self) -> str | None:
        return self.ballot.captions[self.answer.choice - 1] if self.answer.choice else None

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """By caption, then by criterion."""
        return dict(zip(self.ballot.captions, self.answer.ratings or [], strict=False))


def standing(votes: Iterable[Vote]) -> dict[Subject, list[Vote]]:
    """Each rater's last word on each subject. The votes are of one task, oldest first."""
    latest: defaultdict[Subject, dict[str, Vote]] = defaultdict(dict)
    for vote in votes:
        for subject in vote.ballot.subjects:
            latest[subject][vote.rater] = vote
    return {subject: list(by_rater.values()) for subject, by_rater in latest.items()}
