"""The versions of the code's behaviour, which are part of the cache's keys.

Raise one when a change makes that code compute something else: what it stored is then made again.
tests/models/test_versions.py holds each version's outputs. A server's replies depend on none of these.
"""

from typing import Literal

Behaviour = Literal["pictures", "writing", "judging", "training", "cbart"]

VERSIONS: dict[Behaviour, int] = {
    "pictures": 1,  # from a file to pixels
    "writing": 1,  # chat templates, picture features, sampling and scoring, with or without an adapter
    "judging": 1,  # embeddings, detections, labels, perplexities and the ranker's features
    "training": 1,  # adapters
    "cbart": 1,  # the training of a CBART
}


def versioned(name: str, *behaviours: Behaviour) -> str:
    """`name` as a part of a key. Version 1 leaves it as it is, and so finds what was stored without one."""
    return " ".join([name, *(f"{each}={VERSIONS[each]}" for each in behaviours if VERSIONS[each] > 1)])
