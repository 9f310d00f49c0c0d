import hashlib
import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from wisecrack.data.pictures import UnreadablePictureError, checked_size, load_image
from wisecrack.errors import PictureError, WisecrackError
from wisecrack.models.interface import Picture

pillow_heif.register_heif_opener()

GREY = np.full((64, 96), 255, np.uint8)
GREY[:32, :48] = 0
PICTURE = Image.fromarray(GREY).convert("RGB")
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8))
FORMATS = ["JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000", "HEIF"]
AS_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def encoded(picture, format, **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


@pytest.fixture
def saved(tmp_path):
    """Every file is named .jpg, so every test also shows that the extension does not matter."""

    def save(content, format=None, **options):
        path = tmp_path / "picture.jpg"
        path.write_bytes(encoded(content, format, **options) if format else content)
        return path

    return save


def assert_seen_properly(path):
    picture = load_image(path)
    assert (picture.mode, picture.size, picture.info) == ("RGB", (96, 64), {})
    assert np.abs(np.asarray(picture, float) - GREY[..., None]).mean() < 6
    assert checked_size(path) == (96, 64)
    small = load_image(path, longest_side=24)
    assert small.size == (24, 16)
    assert max(small.getpixel((4, 3))) < 20
    assert min(small.getpixel((20, 3))) > 235


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_header(width, height, depth=8, colour_type=2):
    return b"\x89PNG\r\n\x1a\n" + png_chunk(
        b"IHDR", struct.pack(">IIBB3x", width, height, depth, colour_type)
    )


def png_claiming(width, height):
    return png_header(width, height) + png_chunk(b"IDAT", b"")


@pytest.mark.parametrize("format", FORMATS)
def test_every_format(saved, format):
    assert_seen_properly(saved(PICTURE, format))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", AS_STORED)
def test_every_orientation_is_applied_once(saved, format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    assert_seen_properly(saved(PICTURE.transpose(AS_STORED[orientation]), format, exif=exif.tobytes()))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_damaged_metadata_does_not_cost_the_picture(saved, format):
    assert_seen_properly(saved(PICTURE, format, exif=b"Exif\0\0nonsense", icc_profile=b"nonsense"))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "HEIF"])
def test_no_metadata_survives(saved, format):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Private Person"
    picture = load_image(saved(PICTURE, format, exif=exif.tobytes(), comment="Private Person"))
    assert not picture.getexif()
    assert b"Private" not in encoded(picture, "JPEG")


@pytest.mark.parametrize(
    ("mode", "format"),
    [*[("RGBA", format) for format in ("PNG", "WEBP", "TIFF", "AVIF", "HEIF", "GIF")], ("LA", "PNG")],
)
def test_alpha_is_laid_on_white(saved, mode, format):
    ink = Image.new(mode, PICTURE.size)
    ink.putalpha(Image.fromarray(255 - GREY))
    assert_seen_properly(saved(ink, format))


@pytest.mark.parametrize(("mode", "key"), [("L", 9), ("P", 9), ("RGB", (9, 9, 9)), ("I;16", 9)])
def test_a_transparent_colour_is_white(saved, mode, key):
    assert_seen_properly(saved(Image.fromarray(GREY // 255 * 9).convert(mode), "PNG", transparency=key))


@pytest.mark.parametrize(
    ("depth", "colour_type", "pixels", "key"),
    [
        (2, 0, b"\x40", b"\0\1"),
        (4, 0, b"\x50", b"\0\5"),
        (16, 2, b"\x12\x34" * 3 + bytes(6), b"\x12\x34" * 3),
    ],
)
def test_a_transparent_colour_at_other_depths(saved, depth, colour_type, pixels, key):
    body = (
        png_chunk(b"tRNS", key) + png_chunk(b"IDAT", zlib.compress(b"\0" + pixels)) + png_chunk(b"IEND", b"")
    )
    picture = load_image(saved(png_header(2, 1, depth, colour_type) + body))
    assert np.asarray(picture).tolist() == [[[255] * 3, [0] * 3]]


def test_half_transparency_is_blended(saved):
    red = Image.new("P", (4, 4))
    red.putpalette([255, 0, 0])
    assert load_image(saved(red, "PNG", transparency=b"\x80")).getpixel((0, 0)) == (255, 127, 127)


@pytest.mark.parametrize(
    ("mode", "format"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF"), ("1", "PNG"), ("L", "JPEG")]
)
def test_other_colour_modes(saved, mode, format):
    assert_seen_properly(saved(PICTURE.convert(mode), format))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_colour_profile_is_applied(saved, mode):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_and_blue_swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    path = saved(Image.new("RGB", (4, 4), "red").convert(mode), "PNG", icc_profile=red_and_blue_swapped)
    assert load_image(path).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=2)


@pytest.mark.parametrize(
    ("dtype", "black", "white", "format"),
    [
        ("<u2", 0, 65535, "PNG"),
        ("<u2", 0, 4095, "PNG"),
        (">u2", 0, 65535, "TIFF"),
        ("<u2", 0, 65535, "PPM"),
        ("<i4", 0, 255, "TIFF"),
        ("<i4", 0, 2**31 - 1, "TIFF"),
        ("<i4", -32768, 32767, "TIFF"),
        ("<f4", 0, 1, "TIFF"),
        ("<f4", 0, 255, "TIFF"),
    ],
)
def test_deep_samples_keep_their_greys(saved, dtype, black, white, format):
    ramp = np.linspace(black, white, 4).astype(dtype)[None]
    picture = load_image(saved(Image.fromarray(ramp), format))
    assert np.asarray(picture)[0, :, 0].tolist() == [0, 85, 170, 255]


def test_a_deep_picture_without_white_is_not_stretched(saved):
    assert load_image(saved(Image.new("I;16", (4, 4), 100 * 257), "PNG")).getpixel((0, 0)) == (100,) * 3


def test_gaps_in_a_float_picture_are_black(saved):
    samples = np.array([[np.nan, np.inf, 0.2, 1]], np.float32)
    assert np.asarray(load_image(saved(Image.fromarray(samples), "TIFF")))[0, :, 0].tolist() == [
        0,
        0,
        51,
        255,
    ]


def test_unsigned_32_bit_tiff(saved):
    signed = encoded(Image.fromarray((GREY.astype(np.uint32) * 0x01010101).view(np.int32)), "TIFF")
    sample_format = struct.pack("<HHI", ExifTags.Base.SampleFormat, 3, 1)
    assert_seen_properly(saved(signed.replace(sample_format + b"\2", sample_format + b"\1")))


def test_16_bit_tiff_where_zero_is_white(saved):
    negative = Image.fromarray((255 - GREY).astype(np.uint16) * 257)
    assert_seen_properly(saved(negative, "TIFF", tiffinfo={ExifTags.Base.PhotometricInterpretation: 0}))


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "AVIF", "TIFF", "MPO", "HEIF"])
def test_the_first_of_several_frames(saved, format):
    red = Image.new("RGB", PICTURE.size, "red")
    assert_seen_properly(saved(PICTURE, format, save_all=True, append_images=[red]))


@pytest.mark.parametrize(
    ("size", "expected"), [((30, 20), (30, 20)), ((1001, 333), (100, 33)), ((2, 3000), (1, 100))]
)
def test_longest_side_only_shrinks(saved, size, expected):
    path = saved(Image.new("RGB", size), "JPEG")
    assert load_image(str(path), longest_side=100).size == expected
    assert checked_size(path) == size


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", FORMATS)
def test_half_a_file_is_refused(saved, format):
    whole = encoded(NOISE, format)
    path = saved(whole[: len(whole) // 2])
    for read in (load_image, checked_size):
        with pytest.raises(PictureError, match="truncated"):
            read(path)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty file"),
        (b"<html>404</html>", "not a picture"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "not a picture"),
        (encoded(PICTURE, "EPS"), "not a picture"),
        (png_claiming(30_000, 20_000), "too large: 30000x20000, limit 500 megapixels"),
        (png_claiming(100_000, 100_000), "too large: limit 500 megapixels"),
    ],
    ids=["empty", "page", "video", "postscript", "large", "enormous"],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_reasons(saved, content, reason):
    with pytest.raises(PictureError) as caught:
        load_image(saved(content))
    assert str(caught.value) == reason


@pytest.mark.filterwarnings("error")
def test_a_200_megapixel_photo_loads(saved):
    path = saved(Image.new("L", (16_320, 12_240), 200), "JPEG")
    assert load_image(path, longest_side=512).size == (512, 384)


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(UnreadablePictureError, match=r"^unreadable: no such file or directory$"):
        load_image(tmp_path / "gone.jpg")
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(PictureError, match="not a picture"):
        load_image(tmp_path / "pipe.jpg")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP", "TIFF"])
@given(place=st.integers(0, 80), byte=st.integers(0, 255))
def test_a_damaged_file_gives_a_picture_or_a_reason(tmp_path_factory, format, place, byte):
    content = bytearray(encoded(PICTURE, format))
    content[place] = byte
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content)
    try:
        outcome = load_image(path, longest_side=32).mode
    except PictureError as error:
        outcome = str(error)
    assert outcome.startswith(("RGB", "truncated", "not a picture", "too large", "unreadable"))


def test_a_jpeg_needs_neither_polars_nor_heif(saved):
    script = "import sys, wisecrack.data.pictures as p; p.load_image(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, saved(PICTURE, "JPEG")], text=True)
    assert not {"polars", "pillow_heif"} & set(modules.split())


JPEG_KINDS = [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"optimize": True, "subsampling": 0}]


def trailers():
    yield from (b"", bytes(5000))
    for seed in range(20):
        yield bytes(64) + b"\0\0\0\x18ftypmp42" + np.random.default_rng(seed).bytes(20_000) + b"SEFT"


@pytest.mark.parametrize("options", JPEG_KINDS)
def test_a_jpeg_with_every_pixel_needs_no_end_marker(saved, options):
    whole = encoded(NOISE, "JPEG", **options)
    expected = load_image(saved(whole)).tobytes()
    for trailer in trailers():
        assert load_image(saved(whole[:-2] + trailer)).tobytes() == expected


@pytest.mark.parametrize("options", JPEG_KINDS)
def test_a_jpeg_that_lacks_pixels_is_refused_whatever_follows(saved, options):
    whole = encoded(NOISE, "JPEG", **options)
    at_a_restart = [whole.index(b"\xff\xd3")] if "restart_marker_rows" in options else []
    for cut in [len(whole) // 2, len(whole) - 40, *at_a_restart]:
        for trailer in (b"", bytes(len(whole)), b"\xff\x12 trailer"):
            with pytest.raises(PictureError, match="truncated"):
                load_image(saved(whole[:cut] + trailer), longest_side=16)


PNG = encoded(PICTURE, "PNG")
AFTER_HEADER, BEFORE_END = 33, len(PNG) - 12
BAD_CHECKSUM = png_chunk(b"tEXt", b"a\0b")[:-1] + b"?"
HUGE_TEXT = png_chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(2 * 10**6)))
HARMLESS_FAULTS = {
    "png without an end": PNG[:BEFORE_END],
    "png with a bad checksum": PNG[:AFTER_HEADER] + BAD_CHECKSUM + PNG[AFTER_HEADER:],
    "png with huge text first": PNG[:AFTER_HEADER] + HUGE_TEXT + PNG[AFTER_HEADER:],
    "png with huge text last": PNG[:BEFORE_END] + HUGE_TEXT + PNG[BEFORE_END:],
    "png cut in its last text": PNG[:BEFORE_END] + png_chunk(b"tEXt", b"a\0" + b"b" * 50)[:30],
    "gif without an end": encoded(PICTURE, "GIF")[:-1],
    **{f"{format} with a trailer": encoded(PICTURE, format) + b"trailer" * 9 for format in FORMATS},
}


@pytest.mark.parametrize("fault", HARMLESS_FAULTS)
def test_a_fault_that_costs_no_pixel_is_passed_over(saved, fault):
    assert_seen_properly(saved(HARMLESS_FAULTS[fault]))


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.jpg", b"8BPS" + bytes(40), "Photoshop"),
        ("a.NEF", encoded(PICTURE, "TIFF"), "camera RAW"),
        ("a.tif", encoded(PICTURE, "TIFF", tiffinfo={ExifTags.Base.DNGVersion: b"\1\4\0\0"}), "camera RAW"),
        ("a.tif", encoded(PICTURE, "TIFF", tiffinfo={254: 1, ExifTags.Base.SubIFDs: 8}), "camera RAW"),
        ("a.tga", encoded(PICTURE, "TGA"), "Targa"),
    ],
    ids=["renamed psd", "nef", "renamed dng", "renamed nef", "tga"],
)
def test_a_format_that_cannot_be_read_is_named(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PictureError, match=f"^unsupported format: {kind};"):
        load_image(tmp_path / name)


def test_a_jpeg_under_a_raw_name_is_read(tmp_path):
    PICTURE.save(tmp_path / "a.dng", "JPEG")
    assert_seen_properly(tmp_path / "a.dng")


def test_a_tiff_is_not_read_from_its_thumbnail(saved):
    thumbnail, page = Image.new("RGB", (12, 8)), PICTURE.copy()
    page.encoderinfo = {"tiffinfo": {254: 0}}
    assert_seen_properly(saved(thumbnail, "TIFF", tiffinfo={254: 1}, save_all=True, append_images=[page]))


def test_what_is_verified_is_what_is_decoded(saved, monkeypatch):
    path, really_open = saved(PICTURE, "BMP"), Image.open
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()

    def overwritten_meanwhile(*arguments, **options):
        saved(NOISE, "BMP")
        return really_open(*arguments, **options)

    monkeypatch.setattr(Image, "open", overwritten_meanwhile)
    assert Picture(sha256, path).load(96).tobytes() == PICTURE.tobytes()
    with pytest.raises(WisecrackError, match="gone or changed during the run"):
        Picture(sha256, path).load(96)
