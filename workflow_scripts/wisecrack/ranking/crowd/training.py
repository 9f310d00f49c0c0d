"""Trains a ranker, and measures it on contests that it has not seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from wisecrack.datasets.likeness import HeldOut, thumbnails
from wisecrack.errors import WisecrackError
from wisecrack.evaluation.intervals import mean_of
from wisecrack.progress import progress
from wisecrack.ranking.crowd.contests import RatedContest
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.fitting import Fold, fit
from wisecrack.ranking.crowd.heads import Heads, RankerWeights
from wisecrack.ranking.crowd.pairs import all_pairs
from wisecrack.ranking.crowd.text import bare, phrases, tidy

FOLDS = 5
SCORERS = ("ranker", "ranker_same_ending", "ranker_words_only", "ranker_no_repeats", "length")
_NORMAL_QUARTILE_RANGE = 1.349


@dataclass(frozen=True)
class Trained:
    weights: RankerWeights
    accuracy: pl.DataFrame


def without_pictures(ratings: pl.DataFrame, paths: Iterable[str], cache: Path) -> pl.DataFrame:
    """The ratings, less the contests that show one of these pictures or a copy of one."""
    held_out = HeldOut()
    held_out.add(*thumbnails(list(paths), cache).values())
    rated = thumbnails(ratings["path"].unique().to_list(), cache)
    # A picture that has gone cannot be shown to differ.
    return ratings.filter(pl.col("path").is_in([path for path in rated if rated[path] not in held_out]))


def in_folds(ratings: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """The ratings of the contests that have `pairs`, in order, with each one's fold."""
    if (usable := pairs["sha256"].n_unique()) < 2:
        raise WisecrackError(
            "the ranker needs two or more pictures to learn from, whose captions differ in score, "
            f"and has {usable}"
        )
    # By the picture's content, so that two names for one file fall into the same fold.
    ratings = ratings.join(pairs, "image_id", "semi").sort("image_id", "rank")
    return ratings.with_columns(fold=(pl.col("sha256").rank("dense") - 1) % FOLDS)


def train(ratings: pl.DataFrame, encoder: Encoder) -> Trained:
    """The weights come from all the contests, and the accuracy from cross-validation."""
    pairs = all_pairs(ratings)
    ratings = in_folds(ratings, pairs)
    folds: dict[int, Fold] = {}
    for rated in progress(ratings.partition_by("image_id"), pairs["image_id"].n_unique(), "contest"):
        folds.setdefault(rated["fold"][0], Fold([])).contests.append(RatedContest.of(rated, encoder))

    pairs = _with_repeats(pairs, ratings).join(ratings.select("image_id", "fold").unique(), "image_id")
    outcomes, scores = [], []
    for number, fold in progress(folds.items(), len(folds), "fold"):
        heads = fit([other for other in folds.values() if other is not fold])
        scores += [heads.score(each.features, each.phrases[each.sample]) for each in fold.contests]
        unseen = pairs.filter(fold=number).sort("image_id", "better", "worse").partition_by("image_id")
        outcomes += [_outcomes(of_contest, heads, encoder) for of_contest in unseen]

    # The quartiles give the spread, since the few captions that are taken for junk lie far below the rest.
    low, middle, high = np.percentile(np.concatenate(scores), [25, 50, 75])
    scale = np.array([middle, (high - low) / _NORMAL_QUARTILE_RANGE or 1])
    weights = RankerWeights(fit(list(folds.values())), scale, encoder.checkpoint.name, encoder.signature())
    return Trained(weights, _accuracy(pl.concat(outcomes)))


def _with_repeats(pairs: pl.DataFrame, ratings: pl.DataFrame) -> pl.DataFrame:
    """Marks the pairs with a caption whose words were also entered in another contest."""
    entries = ratings.with_columns(words=pl.Series([bare(caption) for caption in ratings["caption"]]))
    repeated = entries.filter(pl.col("image_id").n_unique().over("words") > 1)["caption"].implode()
    return pairs.with_columns(repeat=pl.any_horizontal(pl.col("better", "worse").is_in(repeated)))


def _outcomes(pairs: pl.DataFrame, heads: Heads, encoder: Encoder) -> pl.DataFrame:
    """For each of one contest's pairs and each scorer: 1 if it agrees with the crowd, and 0.5 for a tie."""
    captions = sorted({*pairs["better"], *pairs["worse"]})

    def score(texts: list[str]) -> np.ndarray:
        return heads.score(encoder.features(texts), phrases(texts))

    def agreement(scores: Iterable[float]) -> pl.Expr:
        score_of = dict(zip(captions, map(float, scores), strict=True))
        lead = pl.col("better").replace_strict(score_of) - pl.col("worse").replace_strict(score_of)
        return (lead.sign() + 1) / 2

    return pairs.with_columns(
        ranker=agreement(score([tidy(caption) for caption in captions])),
        ranker_same_ending=agreement(score([tidy(tidy(caption).rstrip(".!? ")) for caption in captions])),
        ranker_words_only=agreement(score([tidy(bare(caption)) for caption in captions])),
        length=agreement(-len(caption) for caption in captions),
    ).with_columns(ranker_no_repeats=pl.when(~pl.col("repeat")).then("ranker"))


def _accuracy(outcomes: pl.DataFrame) -> pl.DataFrame:
    """A contest's pairs share their captions, so the contest is the unit of the mean and the interval."""
    rows = []
    for scorer in SCORERS:
        judged = outcomes.drop_nulls(scorer)
        if judged.is_empty():
            continue
        means = judged.group_by("image_id").agg(pl.col(scorer).mean()).sort("image_id")[scorer]
        estimate = mean_of(means.to_numpy(), seed=0)
        rows.append((scorer, len(means), judged.height, estimate.value, *estimate.interval(0, 1)))
    columns = ["scorer", "contests", "pairs", "accuracy", "accuracy_low", "accuracy_high"]
    return pl.DataFrame(rows, columns, orient="row").fill_nan(None)
