"""Rankers that can judge any rated contest, because each is scored by the one that never saw it."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from safetensors.numpy import load, save

from wisecrack.data.atomic import replacing
from wisecrack.progress import progress
from wisecrack.ranking.crowd.bands import bands
from wisecrack.ranking.crowd.contests import RatedContest, sample_of
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.fitting import Fold, fit
from wisecrack.ranking.crowd.heads import Heads
from wisecrack.ranking.crowd.pairs import all_pairs
from wisecrack.ranking.crowd.training import in_folds

# Beside those that are judged. The encoder is the cost, so it reads far fewer than the shipped ranker's did.
BEST, OTHERS, JUNK = 25, 15, 14


def cross_fit(ratings: pl.DataFrame, encoder: Encoder) -> tuple[dict[int, Heads], pl.DataFrame]:
    """For each fold, heads from all the others. And their scores of the captions that a judge is shown."""
    contests = in_folds(ratings, all_pairs(ratings)).partition_by("image_id")
    members: defaultdict[int, list[tuple[pl.DataFrame, RatedContest]]] = defaultdict(list)
    for rated in progress(contests, len(contests), "contest"):
        members[rated["fold"][0]].append((rated, RatedContest.of(rated, encoder, _sample(rated), JUNK)))
    folds = {number: Fold([contest for _, contest in own]) for number, own in members.items()}
    heads = {
        number: fit([other for other in folds.values() if other is not fold])
        for number, fold in progress(folds.items(), len(folds), "fold")
    }
    scored = [
        rated[each.sample]
        .select("image_id", "fold", "rank", "caption")
        .with_columns(score=heads[number].score(each.features, each.phrases[each.sample]))
        for number, own in members.items()
        for rated, each in own
    ]
    return heads, pl.concat(scored).sort("image_id", "rank")


def save_folds(heads: dict[int, Heads], path: Path) -> None:
    arrays = {f"{fold}.{name}": array for fold, own in heads.items() for name, array in vars(own).items()}
    with replacing(path) as draft:
        draft.write_bytes(save(arrays))


def load_folds(path: Path) -> dict[int, Heads]:
    parts: defaultdict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for key, array in load(path.read_bytes()).items():
        fold, name = key.split(".")
        parts[int(fold)][name] = array
    return {fold: Heads(**own) for fold, own in parts.items()}


def _sample(rated: pl.DataFrame) -> np.ndarray:
    judged = [*all_pairs(rated)["worse"], *(text for group in bands(rated).values() for text in group)]
    return np.union1d(sample_of(rated.height, BEST, OTHERS), rated["caption"].is_in(judged).arg_true())
