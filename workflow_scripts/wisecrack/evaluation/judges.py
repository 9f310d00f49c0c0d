"""What can say which of two groups of captions is funnier: a model that is asked, or the crowd ranker."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from wisecrack.evaluation.judge import preferences
from wisecrack.models.interface import Picture
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.heads import Heads
from wisecrack.ranking.crowd.text import phrases, tidy


class Duel(NamedTuple):
    picture: Picture
    first: Sequence[str]
    second: Sequence[str]

    @property
    def is_single(self) -> bool:
        return len(self.first) == len(self.second) == 1


class Judge(Protocol):
    def outcomes(self, duels: Sequence[Duel]) -> list[float]:
        """1 if the first group wins, 0 if the second does, 0.5 for a tie, and NaN for no answer."""


@dataclass(frozen=True)
class ModelJudge:
    asker: Asker
    pair_prompt: Prompt
    group_prompt: Prompt | None

    def outcomes(self, duels: Sequence[Duel]) -> list[float]:
        pairs = [(duel.picture, duel.first[0], duel.second[0]) for duel in duels if duel.is_single]
        groups = [
            (duel.picture, _listed(duel.first), _listed(duel.second)) for duel in duels if not duel.is_single
        ]
        of_pairs, of_groups = (
            iter(preferences(asked, self.asker, prompt) if asked and prompt else [])
            for asked, prompt in ((pairs, self.pair_prompt), (groups, self.group_prompt))
        )
        return [next(of_pairs if duel.is_single else of_groups) for duel in duels]


@dataclass(frozen=True)
class RankerJudge:
    """The higher mean score wins. Each caption is scored alone, so the order cannot matter."""

    encoder: Encoder
    heads: Mapping[int, Heads]  # by the fold that they did not learn from
    folds: Mapping[str, int] = field(default_factory=dict)  # of the rated pictures, by their sha256
    scores: dict[tuple[int, str], float] = field(default_factory=dict)  # so far, by fold and caption

    def outcomes(self, duels: Sequence[Duel]) -> list[float]:
        folds = [self.folds.get(duel.picture.sha256, 0) for duel in duels]
        placed = list(zip(folds, duels, strict=True))
        self._score({(fold, text) for fold, duel in placed for text in (*duel.first, *duel.second)})
        leads = [self._mean(fold, duel.first) - self._mean(fold, duel.second) for fold, duel in placed]
        return [float(1 + np.sign(lead)) / 2 for lead in leads]

    def _mean(self, fold: int, captions: Sequence[str]) -> float:
        return math.fsum(self.scores[fold, caption] for caption in captions) / len(captions)

    def _score(self, wanted: set[tuple[int, str]]) -> None:
        if new := sorted(wanted - self.scores.keys()):
            texts = [tidy(caption) for _, caption in new]
            features, wording = self.encoder.features(texts), phrases(texts)
            by_fold = {fold: heads.score(features, wording) for fold, heads in self.heads.items()}
            self.scores.update({key: float(by_fold[key[0]][place]) for place, key in enumerate(new)})


def _listed(captions: Sequence[str]) -> str:
    """One line each, and in an order that does not tell which is best."""
    return "\n".join(sorted(f"- {' '.join(caption.split())}" for caption in captions))
