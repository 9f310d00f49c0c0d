import base64
import io

import pytest
from PIL import Image

from wisecrack.data.store import Store, file_digest
from wisecrack.report.gallery_previews import GRADES, previews


def test_a_preview_is_only_ever_of_the_picture_with_that_hash(tmp_path):
    path, cache = tmp_path / "a.png", tmp_path / "cache"
    Image.new("RGB", (16, 16), "red").save(path)
    sha256 = file_digest(path)
    Image.new("RGB", (16, 16), "blue").save(path)
    assert str(previews({sha256: str(path)}, cache, count=1)[sha256]) == "changed since it was captioned"

    # As an earlier release would have left it.
    Image.new("RGB", (16, 16), "blue").save(poisoned := io.BytesIO(), "AVIF")
    Store(cache, "previews").write_bytes([sha256, GRADES[60]], ".avif", poisoned.getvalue())
    Image.new("RGB", (16, 16), "red").save(path)
    url = previews({sha256: str(path)}, cache, count=1)[sha256]
    shown = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    assert shown.getpixel((8, 8)) == pytest.approx((255, 0, 0), abs=8)
