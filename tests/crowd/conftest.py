import random

import polars as pl
import pytest

from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.ratings import ranked

WORDS = ["boss", "lunch", "late", "again", "my", "your", "the", "hat", "is", "never", "call", "home"]


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def mpnet(tmp_path_factory, cache):
    from tiny_encoders import make_mpnet

    return find_checkpoint(str(make_mpnet(tmp_path_factory.mktemp("models") / "tiny-mpnet")), None, cache)


@pytest.fixture(scope="session")
def encoder(mpnet, cache):
    return Encoder(mpnet, cache, "float32")


@pytest.fixture(scope="session")
def ratings(pictures):
    """Four contests of a crowd that laughs only at walruses."""
    chance, rows = random.Random(0), []
    for picture in pictures[:4]:
        for place in range(20):
            words = [*chance.sample(WORDS, 4), "walrus" if place < 10 else "papers"]
            chance.shuffle(words)
            rows.append((picture.path.name, str(picture.path), picture.sha256, " ".join(words), 20.0 - place))
    return ranked(pl.DataFrame(rows, ["image_id", "path", "sha256", "caption", "score"], orient="row"))
