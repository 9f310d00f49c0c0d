"""JPEG XL, camera RAW, photo libraries, placeholders and long pictures."""

import hashlib
import io
import struct
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyjpegxl
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from wisecrack.data.folders import find_pictures, listing_digest
from wisecrack.data.folding import folded
from wisecrack.data.pictures import checked_size, load_image, load_verified, looks_long
from wisecrack.data.probes import probe_all
from wisecrack.errors import PictureError

GREY = np.full((64, 96), 255, np.uint8)
GREY[:32, :48] = 0
RGB = np.dstack([GREY] * 3)
NOISE = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)


def dng(grey, orientation=1):
    """A Bayer mosaic with four sensor cells for each pixel."""
    tags = ExifTags.Base
    extra = [
        (tags.DNGVersion, "B", 4, (1, 4, 0, 0)),
        (tags.CFARepeatPatternDim, "H", 2, (2, 2)),
        (33422, "B", 4, (0, 1, 1, 2)),
        (tags.Orientation, "H", 1, orientation),
        (tags.UniqueCameraModel, "s", 0, "Test"),
    ]
    mosaic = grey.repeat(2, 0).repeat(2, 1).astype(np.uint16) * 257
    tifffile.imwrite(file := io.BytesIO(), mosaic, photometric="cfa", extratags=extra, metadata=None)
    return file.getvalue()


def dng_claiming(width, height):
    content = dng(GREY)
    for tag, real, claimed in ((256, 192, width), (257, 128, height)):
        content = content.replace(*(struct.pack("<HHII", tag, 4, 1, size) for size in (real, claimed)))
    return content


def jxl(samples, **options):
    return pyjpegxl.encode_from_numpy(np.ascontiguousarray(samples), **options)


def jxl_claiming(width, height):
    """A header alone: each side in 30 bits, and defaults for the rest."""
    fields = [(0, 1), (3, 2), (height - 1, 30), (0, 3), (3, 2), (width - 1, 30), (1, 1), (1, 1)]
    bits = "".join(f"{value:0{size}b}" for value, size in reversed(fields))
    return b"\xff\x0a" + int(bits, 2).to_bytes(40, "little")


def jxl_from_a_turned_jpeg():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(RGB)).save(file := io.BytesIO(), "JPEG", exif=exif)
    return pyjpegxl.jpeg_to_jxl(file.getvalue())


@pytest.fixture
def saved(tmp_path):
    def save(name, content=b"picture"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


def reasons(folder):
    probes = probe_all(find_pictures([folder]).values(), folder / ".cache", lambda: None)
    return {path.name: probe.reason for path, probe in probes.items()}


PHOTOS = {
    "colour.jxl": lambda: jxl(RGB),
    "grey.jxl": lambda: jxl(GREY[..., None]),
    "deep.jxl": lambda: jxl(RGB.astype(np.uint16) * 257, lossless=True),
    "ink on glass.jxl": lambda: jxl(np.dstack([0 * RGB, 255 - GREY]), lossless=True),
    "turned.jxl": jxl_from_a_turned_jpeg,
    "really jxl.jpg": lambda: jxl(RGB),
    "a.DNG": lambda: dng(GREY),
    "turned.dng": lambda: dng(np.rot90(GREY), orientation=6),
    "a dng with no extension": lambda: dng(GREY),
}


@pytest.mark.parametrize("name", PHOTOS)
def test_jpeg_xl_and_raw_are_seen_properly(saved, name):
    path = saved(name, PHOTOS[name]())
    picture = load_image(path)
    assert (picture.mode, picture.size, picture.info, checked_size(path)) == ("RGB", (96, 64), {}, (96, 64))
    assert np.abs(np.asarray(picture, float) - RGB).mean() < 6
    assert load_image(path, 24).size == (24, 16)


def test_the_colour_profile_of_a_jpeg_xl_is_applied(saved):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_and_blue_swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    Image.new("RGB", (16, 16), "red").save(file := io.BytesIO(), "JPEG", icc_profile=red_and_blue_swapped)
    path = saved("a.jxl", pyjpegxl.jpeg_to_jxl(file.getvalue()))
    assert load_image(path).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=8)


def test_a_damaged_or_oversized_photo_has_its_reason(saved, tmp_path):
    saved("cut.jxl", jxl(NOISE)[:-500])
    saved("cut.dng", dng(NOISE[..., 0])[:-500])
    saved("huge.jxl", jxl_claiming(30_000, 20_000))
    saved("huge.dng", dng_claiming(30_000, 20_000))
    too_large = "too large: 30000x20000, limit 500 megapixels"
    assert reasons(tmp_path) == {
        **dict.fromkeys(["cut.dng", "cut.jxl"], "truncated or damaged"),
        **dict.fromkeys(["huge.dng", "huge.jxl"], too_large),
    }


def test_a_missing_extra_is_named_and_installing_it_is_noticed(saved, tmp_path, monkeypatch):
    for name, content in {"a.jxl": jxl(RGB), "b.dng": dng(GREY), "c.tif": dng(GREY)}.items():
        saved(name, content)
    with monkeypatch.context() as without:
        for module in ("rawpy", "pyjpegxl"):
            without.setitem(sys.modules, module, None)
        listing = listing_digest(find_pictures([tmp_path]))
        assert reasons(tmp_path) == {
            "a.jxl": "unsupported format: JPEG XL; install the extra wisecrack[jxl]",
            "b.dng": "unsupported format: camera RAW; install the extra wisecrack[raw]",
            "c.tif": "unsupported format: camera RAW; install the extra wisecrack[raw]",
        }
    assert listing_digest(find_pictures([tmp_path])) != listing
    assert set(reasons(tmp_path).values()) == {None}


def test_a_raw_and_jpeg_pair_is_one_photo(saved, tmp_path):
    kept = ["a.jpg", "b.HIF", "c.nef", "c.png", "trip/a.cr2"]
    paths = [saved(name) for name in [*kept, "A.CR2", "b.arw"]]
    assert list(find_pictures([tmp_path])) == kept
    assert sorted(find_pictures(paths).values()) == sorted(paths[:5])
    assert list(find_pictures([tmp_path / "A.CR2"])) == ["A.CR2"]


def test_of_a_photo_library_only_the_originals_are_photos(saved, tmp_path):
    kept = ["Old.photolibrary/Masters/a.jpg", "Photos.photoslibrary/originals/0/a.heic", "resources/a.jpg"]
    thumbnails = ["Photos.photoslibrary/resources/derivatives/masters/a.jpeg", "My Previews.lrdata/0/a.dng"]
    for name in [*kept, *thumbnails, "Old.photolibrary/Thumbnails/a.jpg"]:
        saved(name)
    assert list(find_pictures([tmp_path])) == kept
    assert list(find_pictures([tmp_path / "Photos.photoslibrary"])) == ["originals/0/a.heic"]


def test_a_placeholder_is_not_downloaded_until_it_is(saved, tmp_path):
    saved(".a.jxl.icloud", b"bplist00")
    saved(".notes.pdf.icloud", b"bplist00")
    saved("b.jpg", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")
    assert reasons(tmp_path) == {
        "a.jxl": "not downloaded: only a placeholder is on this disk",
        "b.jpg": "not downloaded: only a placeholder is on this disk; run git lfs pull",
    }
    saved("a.jxl", jxl(RGB))
    assert reasons(tmp_path)["a.jxl"] is None


def test_a_file_that_macos_flags_as_dataless_is_not_opened(saved, monkeypatch):
    path = saved("a.jpg")
    with monkeypatch.context() as macos:
        macos.setattr(Path, "stat", lambda _: SimpleNamespace(st_flags=0x40000060))
        with pytest.raises(PictureError, match=r"^not downloaded"):
            load_image(path)


def shown(path, side):
    return load_verified(path, hashlib.sha256(path.read_bytes()).hexdigest(), side, fold=True)


@pytest.mark.parametrize("is_wide", [False, True])
def test_a_long_picture_is_folded_in_reading_order(tmp_path, is_wide):
    shades = [0, 60, 190, 255]
    bands = np.repeat(np.array(shades, np.uint8), 800)[:, None].repeat(200, 1)
    Image.fromarray(bands.T if is_wide else bands).save(path := tmp_path / "long.png")

    page = np.asarray(shown(path, 512))[..., 0]
    page = page.T if is_wide else page

    assert looks_long(path)
    assert min(load_image(path, 512).size) == 32
    assert max(page.shape) == 512
    assert page[256, 64::128].tolist() == shades
    assert (page[256] == 0).sum() > 115


@pytest.mark.parametrize("size", [(1080, 2400), (1200, 301), (1000, 100)])
def test_other_pictures_are_shown_as_they_are(tmp_path, size):
    Image.fromarray(NOISE).resize(size).save(path := tmp_path / "a.jpg")
    assert not looks_long(path)
    assert shown(path, 256).tobytes() == load_image(path, 256).tobytes()


@given(st.integers(1, 40), st.integers(160, 255), st.integers(2, 12))
def test_folding_loses_no_row(width, height, strips):
    rows = np.arange(height, dtype=np.uint8)[:, None, None].repeat(width, 1).repeat(3, 2)
    rows[..., 1] = 0
    page = np.asarray(folded(Image.fromarray(rows), strips))
    assert set(page[page[..., 1] == 0][:, 0].tolist()) == set(range(height))
