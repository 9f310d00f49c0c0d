"""The three text measures of whether captions belong to their pictures or would fit any."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wisecrack.errors import WisecrackError
from wisecrack.evaluation.ngram_counts import NgramCounts, counts_for
from wisecrack.evaluation.ngrams import Ngrams
from wisecrack.evaluation.overlap import div1, mbleu
from wisecrack.evaluation.self_cider import cider_matrix, sample_positions, self_cider
from wisecrack.evaluation.tokenizers import Tokenizer, tokenize


@dataclass(frozen=True)
class Specificity:
    """The scores of `n` captions. Each lies between 0 and 1, or is NaN where it is undefined."""

    n: int
    self_cider: float  # higher is more specific
    mbleu: float  # lower is more specific
    div1: float  # higher is more specific
    self_cider_n: int  # less than `n` if SelfCIDEr was taken on a sample


def specificity(
    captions: Iterable[str],
    *,
    tokenizer: Tokenizer = "simple",
    counts: NgramCounts | None = None,
    seed: int = 0,
) -> Specificity:
    """Score a set of captions, one for each picture, in the order given.

    All three scores flatter a smaller set, so compare only sets of the same size.

    Args:
        captions: The captions. An empty one counts towards `n`.
        tokenizer: "ptb" gives the words that most papers count, and needs pycocoevalcap and Java.
        counts: The corpus that weighs n-grams in SelfCIDEr; by default COCO val2017.
        seed: Picks the 4,000 captions on which SelfCIDEr is taken when there are more.
    """
    if isinstance(captions, str):
        raise WisecrackError("specificity() scores a set of captions: pass a list, not one string")
    captions = list(captions)
    for position, caption in enumerate(captions):
        if not isinstance(caption, str):
            raise WisecrackError(f"The caption at index {position} is {type(caption).__name__}, not text")

    words = tokenize(captions, tokenizer)
    sample = [words[position] for position in sample_positions(len(words), seed)]
    similarity = cider_matrix(Ngrams(sample), counts_for(tokenizer, counts))
    ngrams, everything = Ngrams(words), np.ones(len(words), dtype=bool)
    return Specificity(
        n=len(words),
        self_cider=self_cider(similarity, everything[: len(sample)]),
        mbleu=mbleu(ngrams, everything),
        div1=div1(ngrams, everything),
        self_cider_n=len(sample),
    )
