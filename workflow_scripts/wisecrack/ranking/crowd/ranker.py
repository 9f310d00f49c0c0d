"""Scores captions by how a crowd would rank them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from wisecrack.data.pictures import checked_size
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint, find_checkpoint
from wisecrack.paths import RANKER_WEIGHTS
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.heads import RankerWeights
from wisecrack.ranking.crowd.text import phrases, tidy


class Ranker:
    """The crowd's middling caption scores 0, and the spread of its captions is 1. Junk lies far below."""

    def __init__(self, weights: Path, encoder: Checkpoint, cache: Path) -> None:
        self._encoder = Encoder(encoder, cache, "float32")
        self._weights = weights_for(weights, self._encoder)

    def score(self, caption: str) -> float:
        alone = [tidy(caption)]  # In a batch, the other captions could change the rounding.
        return float(self._weights.score(self._encoder.features(alone), phrases(alone))[0])


def weights_for(path: Path, encoder: Encoder) -> RankerWeights:
    weights = RankerWeights.load(path)
    if not weights.belong_to(encoder):
        raise WisecrackError(
            f"{path} was trained with {weights.encoder}, and {encoder.checkpoint.name} "
            "has other weights; change ranker.encoder, or set ranker.ratings to train again"
        )
    return weights


def rank_captions(image_path: str | Path, captions: Iterable[str]) -> list[float]:
    """One score for each English caption, higher for funnier to the readers of The New Yorker.

    The picture must be readable, but does not change the scores. The first call downloads a text encoder.
    """
    if isinstance(captions, str):
        raise WisecrackError("captions must be a list of texts, not a single text")
    captions = list(captions)
    for place, caption in enumerate(captions):
        if not isinstance(caption, str):
            raise WisecrackError(f"captions[{place}] is {type(caption).__name__}, not text")
    checked_size(Path(image_path))
    folder = user_cache_path("wisecrack")
    try:
        return [_shipped(folder).score(caption) for caption in captions]
    except OSError as error:
        raise WisecrackError(f"cannot use {error.filename or folder}: {error.strerror or error}") from error


@cache
def _shipped(folder: Path) -> Ranker:
    encoder = find_checkpoint(RankerWeights.load(RANKER_WEIGHTS).encoder, None, folder)
    return Ranker(RANKER_WEIGHTS, encoder, folder)
