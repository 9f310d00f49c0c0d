"""Small copies of the pictures, free of metadata, to embed in the gallery."""

import base64
import io
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from wisecrack.data.pictures import load_verified
from wisecrack.data.store import Store
from wisecrack.errors import PictureError

# Each thread holds a whole decoded photo, so their number does not follow the machine's.
THREADS = 4


class Grade(NamedTuple):
    longest_side: int
    quality: int


# Most pictures -> grade, so that the previews stay near 15 MB, which mail carries. The steps are
# few because crossing one encodes every picture again.
GRADES = {
    60: Grade(1600, 60),
    160: Grade(1024, 50),
    500: Grade(640, 50),
    1000: Grade(512, 40),
    2000: Grade(384, 40),
    4000: Grade(256, 40),
}
SMALLEST = Grade(160, 40)


def previews(paths: Mapping[str, str], cache: Path, *, count: int) -> dict[str, str | PictureError]:
    """Map each sha256 in `paths` to a data URL fit for a page of `count` pictures, or to why it has none."""
    grade = next((grade for most, grade in GRADES.items() if count <= most), SMALLEST)
    # Not "previews", where earlier releases may have put one picture under another's hash.
    store = Store(cache, "verified_previews")

    def preview(sha256: str) -> str | PictureError:
        if not (content := store.read_bytes([sha256, grade], ".avif")):
            try:
                picture = load_verified(Path(paths[sha256]), sha256, grade.longest_side)
            except PictureError as error:
                return error
            encoded = io.BytesIO()
            picture.save(encoded, "AVIF", quality=grade.quality, speed=8, max_threads=1)
            store.write_bytes([sha256, grade], ".avif", content := encoded.getvalue())
        return "data:image/avif;base64," + base64.b64encode(content).decode()

    with ThreadPoolExecutor(THREADS) as pool:
        return dict(zip(paths, pool.map(preview, paths), strict=True))
