"""Finished CBARTs in the cache. Imports torch only if one has to be trained."""

from pathlib import Path

from filelock import FileLock

from wisecrack.data.store import Store
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Precision
from wisecrack.models.versions import versioned
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.training.checksums import is_intact

FIRST_VERSION = "a0aef7f4899fac3e"  # its name in the cache's keys


def trained_cbart(
    base: Checkpoint,
    corpus: Path,
    sha256: str,
    recipe: CbartTraining,
    seed: int,
    precision: Precision,
    cache: Path,
) -> Path:
    """The folder that holds model/ and curve.json. The base and the corpus count by content, not by name."""
    settings = recipe.model_dump(exclude={"base", "corpus"})
    key = [base.revision, precision, sha256, settings, seed, versioned(FIRST_VERSION, "cbart")]
    folder = Store(cache, "cbart").path(key)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not is_intact(folder / "model"):
            from wisecrack.sarcasm.cbart.training import train

            train(base, corpus, recipe, seed, precision, folder)
    return folder
