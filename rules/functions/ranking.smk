# The inputs and params that ../ranking.smk works out.

from pathlib import Path

from wisecrack.data.sources import PictureSource

RATINGS = settings.ranker.ratings if isinstance(settings.ranker.ratings, Path) else None
RATED_PICTURES = PictureSource(
    [settings.ranker.pictures or RATINGS.parent] if RATINGS else None,
    [settings.cache, settings.datasets.folder, Path("results")],
)


def rated_files(wildcards):
    return RATED_PICTURES.digest() if RATINGS else filled_folder("ratings")


def candidates_of_pool(method):
    return [f"candidates/{member}" for member in settings.methods[method].pool]
