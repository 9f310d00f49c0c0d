"""Grounding: how often a caption is closer to its own picture than to another one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wisecrack.errors import WisecrackError
from wisecrack.evaluation.ngrams import Floats, Mask

Embeddings = NDArray[np.floating[Any]]

# Two copies of a picture must tie, though their float32 cosines can differ in the last digits.
_TIE = 1e-6
_CAPTIONS_AT_ONCE = 256


def grounding_of_subsets(pictures: Embeddings, captions: Embeddings, subsets: Mask) -> Floats:
    """Within each subset, the share of pairs (i, j != i) in which caption i is closer to picture i than to j.

    Rows have unit length, and row i of both arrays belongs to picture i. A tie counts half, so captions
    that ignore the pictures score 0.5. Fewer than two pictures give NaN.
    """
    if len(pictures) != len(captions):
        raise WisecrackError(f"There are embeddings of {len(pictures)} pictures but {len(captions)} captions")
    pictures, captions = pictures.astype(np.float32), captions.astype(np.float32)
    members = subsets.T.astype(np.float32)
    net_wins = np.zeros(len(subsets))
    for start in range(0, len(captions), _CAPTIONS_AT_ONCE):
        block = slice(start, start + _CAPTIONS_AT_ONCE)
        cosines = captions[block] @ pictures.T
        lead = cosines.diagonal(start)[:, None] - cosines
        # A caption's own picture is a tie, and so adds nothing to wins minus losses.
        outcomes = np.sign(lead) * (np.abs(lead) > _TIE)
        net_wins += ((outcomes @ members) * members[block]).sum(axis=0, dtype=np.float64)
    sizes = subsets.sum(axis=1)
    pairs: Floats = np.where(sizes > 1, sizes * (sizes - 1), np.nan)
    return 0.5 + net_wins / (2 * pairs)
