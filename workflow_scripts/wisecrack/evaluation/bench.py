"""A job's judge, with what is known of its merit and of the crowd's captions for the test pictures."""

import logging
from collections.abc import Sequence
from typing import Any

import polars as pl

from wisecrack.data.job import Job
from wisecrack.datasets.likeness import copies_among
from wisecrack.evaluation.agreement import Agreement, group_duels, pair_duels
from wisecrack.evaluation.judges import Judge, ModelJudge, RankerJudge
from wisecrack.models.access import checkpoint_of
from wisecrack.paths import RANKER_WEIGHTS
from wisecrack.prompting.asking import asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.folds import load_folds
from wisecrack.ranking.crowd.learned import fingerprints
from wisecrack.ranking.crowd.ranker import weights_for

# Stock lines are entered in many contests, so a few of a model's may be among them by chance.
MOST_LEARNED_SHARE = 0.1
EVERY_PAIR = 10**9  # which costs the ranker nothing
UNTESTED = "the judge was not tested against the crowd, and may be guessing"

log = logging.getLogger(__name__)


class Bench:
    """With no `prompt` the judge is the ranker: the shipped one, or those of the job's input `folds`."""

    def __init__(
        self,
        job: Job,
        pictures: pl.DataFrame,
        prompt: Prompt | None,
        pairs: int,
        seed: int,
        group_prompt: Prompt | None = None,
        group_size: int = 1,
    ) -> None:
        ratings = job.read("ratings") if job.has("ratings") else None
        # The crowd's ratings of each of the pictures that has any, by its sha256.
        self.rated = {} if ratings is None else _ratings_of(pictures, ratings, job)
        self.judge: Judge
        self._learned: set[int] = set()
        self._of_pairs = self._of_groups = None
        if prompt:
            self.judge = ModelJudge(asker(job, "judge", "judge", seed), prompt, group_prompt)
        elif ratings is None:
            self.judge, self._of_pairs, self._learned = _shipped_ranker(job)
        else:
            self.judge, pairs = _cross_fitted_ranker(job, ratings, self.rated), EVERY_PAIR
        self._name = job.models["judge"].name if prompt else f"crowd ranker ({job.models['judge'].name})"

        self._doubt = None
        if ratings is not None and pairs:
            self._of_pairs = Agreement.of(self.judge, pair_duels(ratings, pairs, seed))
            self._doubt = self._of_pairs.doubt("pairs")
            if group_size > 1 and not self._doubt:
                self._of_groups = Agreement.of(self.judge, group_duels(ratings, pairs, group_size, seed))
                self._doubt = self._of_groups.doubt("pairs of groups")

    def merit(self, *, with_groups: bool = False) -> dict[str, Any]:
        groups = (self._of_groups or Agreement()).columns("judge_group_accuracy", "crowd_groups")
        pairs = (self._of_pairs or Agreement()).columns("judge_accuracy", "crowd_pairs")
        return {"judge": self._name, **pairs, **(groups if with_groups else {})}

    def objection(self, captions: dict[str, Sequence[str]]) -> str | None:
        """Why there can be no verdict on these methods, if there cannot."""
        for method, own in captions.items() if self._learned else ():
            if sum(mark in self._learned for mark in fingerprints(own)) > MOST_LEARNED_SHARE * len(own):
                return (
                    f"the ranker was trained on the captions of {method}; set ranker.ratings, so that "
                    "each contest is judged by a ranker that has not seen it"
                )
        return self._doubt

    def note(self, objection: str | None) -> str | None:
        if objection:
            log.warning("no verdict: %s", objection)
            return f"no verdict: {objection}"
        return None if self._of_pairs else UNTESTED


def _ratings_of(pictures: pl.DataFrame, ratings: pl.DataFrame, job: Job) -> dict[str, pl.DataFrame]:
    contests = {str(path): rated for (path,), rated in ratings.partition_by("path", as_dict=True).items()}
    originals = copies_among(pictures["path"].to_list(), list(contests), job.cache)
    files = pictures.select("sha256", "path").iter_rows()
    return {sha256: contests[originals[path]] for sha256, path in files if path in originals}


def _encoder(job: Job) -> Encoder:
    return Encoder(checkpoint_of(job, "judge"), job.cache, "float32")


def _shipped_ranker(job: Job) -> tuple[Judge, Agreement, set[int]]:
    """Its agreement is that of the cross-validation in which it was made."""
    encoder = _encoder(job)
    measured = pl.read_csv(RANKER_WEIGHTS.with_name("accuracy.csv"), glob=False).filter(scorer="ranker")
    learned = pl.read_parquet(RANKER_WEIGHTS.with_name("learned.parquet"), glob=False)
    return (
        RankerJudge(encoder, {0: weights_for(RANKER_WEIGHTS, encoder).heads}),
        Agreement(*measured.select("pairs", "accuracy", "accuracy_low", "accuracy_high").row(0)),
        set(learned["fingerprint"]),
    )


def _cross_fitted_ranker(job: Job, ratings: pl.DataFrame, rated: dict[str, pl.DataFrame]) -> Judge:
    held_out = job.read("held_out")
    contests = held_out.select("image_id", "fold").unique().join(ratings, "image_id")
    folds = dict(contests.select("sha256", "fold").unique().iter_rows())
    folds |= {sha256: folds.get(own["sha256"][0], 0) for sha256, own in rated.items()}
    scores = {(fold, text): score for fold, text, score in held_out.select("fold", "caption", "score").rows()}
    return RankerJudge(_encoder(job), load_folds(job.files("folds")[0]), folds, scores)
