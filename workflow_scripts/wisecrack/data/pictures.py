"""Opening a picture file as a person sees it. Every picture enters the project through here."""

import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from wisecrack.data.colours import scale_transparent_colour, to_eight_bits, to_srgb_on_white
from wisecrack.errors import PictureError

# Above the 400-megapixel pixel-shift files of medium-format cameras.
MAX_PIXELS = 500_000_000
_LIMIT = f"limit {MAX_PIXELS // 1_000_000} megapixels"
# Pillow's own guard would refuse a 200-megapixel phone. It is global, so it is raised and not removed.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

# A file's content picks its decoder, so this list keeps out those that run programs, such as EPS.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000")
_DAMAGED = "truncated or damaged"

# Threads take turns at pictures this big, so that they never hold several of them at once.
_HUGE_PIXELS = 50_000_000
_HUGE_TURN = threading.Lock()

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = {_UPRIGHT[orientation] for orientation in (5, 6, 7, 8)}


class UnreadablePictureError(PictureError):
    """The fault lies outside the file's bytes (permissions, a lost drive), so another try may succeed."""


def load_image(path: str | Path, longest_side: int | None = None) -> Image.Image:
    """The picture upright, in sRGB, on white and without metadata, shrunk to fit `longest_side`.

    Raises PictureError with a short reason. Reasons end up in pages that people share, so none holds a path.
    """
    return _load(Path(path), longest_side)[0]


def checked_size(path: Path) -> tuple[int, int]:
    """Width and height as seen, after decoding the whole file to be sure that `load_image` can."""
    return _load(path, longest_side=64)[1]


def _load(path: Path, longest_side: int | None) -> tuple[Image.Image, tuple[int, int]]:
    if longest_side is not None and longest_side < 1:
        raise ValueError(f"longest_side must be at least 1, not {longest_side}")
    with _faults_as_reasons(), _open_file(path) as file, _open_picture(file) as source:
        width, height = source.size
        if width * height > MAX_PIXELS:
            raise PictureError(f"too large: {width}x{height}, {_LIMIT}")
        with _HUGE_TURN if width * height > _HUGE_PIXELS else nullcontext():
            picture = _decode(source, _fitted(source.size, longest_side))
            turn = _upright_turn(source)
            if turn is not None:
                picture = picture.transpose(turn)
    picture.info = {}
    return picture, (height, width) if turn in _SIDEWAYS else (width, height)


@contextmanager
def _faults_as_reasons() -> Iterator[None]:
    try:
        yield
    except PictureError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PictureError(f"too large: {_LIMIT}") from error
    except MemoryError as error:
        raise UnreadablePictureError("unreadable: out of memory") from error
    except Exception as error:  # Decoders raise almost anything on a bad file.
        if isinstance(error, OSError) and error.strerror:
            raise UnreadablePictureError(f"unreadable: {error.strerror.lower()}") from error
        raise PictureError(_DAMAGED) from error


def _open_file(path: Path) -> BinaryIO:
    status = path.stat()
    if stat.S_ISFIFO(status.st_mode):  # Opening one would wait for ever.
        raise PictureError("not a picture")
    if stat.S_ISREG(status.st_mode) and status.st_size == 0:
        raise PictureError("empty file")
    return path.open("rb")


def _open_picture(file: BinaryIO) -> ImageFile.ImageFile:
    signature = file.read(16)
    formats: tuple[str, ...] = _FORMATS
    if signature[4:8] == b"ftyp" and signature[8:11] != b"avi":
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats += ("HEIF",)
    try:
        return Image.open(file, formats=formats)
    except UnidentifiedImageError as error:
        recognisers = (Image.OPEN[name][1] for name in formats)
        starts_well = any(recognises and recognises(signature) for recognises in recognisers)
        raise PictureError(_DAMAGED if starts_well else "not a picture") from error


def _fitted(size: tuple[int, int], longest_side: int | None) -> tuple[int, int]:
    if longest_side is None or max(size) <= longest_side:
        return size
    scale = longest_side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _decode(source: ImageFile.ImageFile, size: tuple[int, int]) -> Image.Image:
    # JPEG can decode at a fraction of its size. HEIF's draft is a stored preview, which proves nothing.
    draft = source.draft(None, size) if source.format in ("JPEG", "MPO") else None
    scale_transparent_colour(source)
    source.load()
    picture = to_eight_bits(source)
    if picture.size != size:
        box = draft[1] if draft else None
        picture = picture.resize(size, Image.Resampling.LANCZOS, box=box, reducing_gap=3)
    return to_srgb_on_white(picture, source.info.get("icc_profile"))


def _upright_turn(source: Image.Image) -> Image.Transpose | None:
    """What remains to do after decoding: the TIFF and HEIF decoders turn the picture themselves."""
    with suppress(Exception):  # Viewers show a picture whose EXIF block is damaged.
        return _UPRIGHT.get(source.getexif().get(ExifTags.Base.Orientation, 1))
    return None
