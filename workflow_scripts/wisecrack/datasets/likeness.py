"""Telling that two files show the same picture, though one was resized or saved again."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from wisecrack.data.folders import file_stamp
from wisecrack.data.pictures import UnreadablePictureError, load_image
from wisecrack.data.store import Store
from wisecrack.errors import PictureError, WisecrackError
from wisecrack.progress import progress

_SIDE = 16
_DECODED_SIDE = 128
_THREADS = 4
# A copy's error, as a root mean square: a share of the picture's contrast, plus grey levels for rounding.
# Without the contrast, any two line drawings on white would be close.
_SHARE, _LEVELS = 0.2, 1.0


def thumbnail(path: Path, cache: Path | None) -> np.ndarray | None:
    """The picture as a few grey levels, or None if the file is missing or is no picture."""
    if not path.is_file():
        return None
    store = cache and Store(cache, "thumbnails")
    key = [str(path), file_stamp(path), _SIDE, _DECODED_SIDE]
    if store and (known := store.read_array(key)) is not None:
        return known
    try:
        picture = load_image(path, _DECODED_SIDE)
    except UnreadablePictureError as error:  # It may pass, so it must not change which pictures are chosen.
        raise WisecrackError(f"{path} is {error}") from error
    except PictureError:
        return None
    levels = np.asarray(picture.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)).ravel()
    if store:
        store.write_array(key, levels)
    return levels


def thumbnails(paths: Collection[str], cache: Path | None) -> dict[str, np.ndarray]:
    """Those of the files that are pictures."""
    with threads(_THREADS) as pool:
        made = progress(pool.map(partial(thumbnail, cache=cache), map(Path, paths)), len(paths))
        return {path: levels for path, levels in zip(paths, made, strict=True) if levels is not None}


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue after an error or Ctrl-C."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class HeldOut:
    """Thumbnails of the pictures that must not be trained on. `in` finds copies of them too."""

    def __init__(self) -> None:
        self._levels = np.empty((0, _SIDE * _SIDE), np.float32)
        self._squares = np.empty(0, np.float32)

    def add(self, *added: np.ndarray) -> None:
        self._levels = np.vstack([self._levels, *added], dtype=np.float32)
        self._squares = np.einsum("ij,ij->i", self._levels, self._levels)

    def __contains__(self, levels: np.ndarray) -> bool:
        return self.place_of(levels) is not None

    def place_of(self, levels: np.ndarray) -> int | None:
        """Of the nearest that shows the same, in the order in which they were added."""
        other = levels.astype(np.float32)
        squared_errors = (self._squares - 2 * (self._levels @ other) + other @ other) / other.size
        is_copy = squared_errors <= (_SHARE * other.std() + _LEVELS) ** 2
        return int(squared_errors.argmin()) if is_copy.any() else None


def copies_among(paths: Collection[str], originals: Collection[str], cache: Path | None) -> dict[str, str]:
    """Each of the `paths` that shows the same as one of the `originals`, with that one."""
    known, index = thumbnails(originals, cache), HeldOut()
    index.add(*known.values())
    places = {path: index.place_of(levels) for path, levels in thumbnails(paths, cache).items()}
    names = list(known)
    return {path: names[place] for path, place in places.items() if place is not None}
