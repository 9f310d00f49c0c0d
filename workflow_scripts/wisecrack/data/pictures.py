"""Opening a picture file as a person sees it. Every picture enters the project through here."""

import hashlib
import io
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, ImageFile, PngImagePlugin, TiffImagePlugin

from wisecrack.data.colours import scale_transparent_colour, to_eight_bits, to_srgb_on_white
from wisecrack.data.decoders import Undecoded, camera_raw, jpeg_xl
from wisecrack.data.folders import GIT_LFS_POINTER, NOT_DOWNLOADED, is_placeholder
from wisecrack.data.folding import folded, is_long, strip_count
from wisecrack.data.formats import JPEG_XL, RAW, decodable, foreign_by_name, foreign_by_signature, unsupported
from wisecrack.data.repairs import with_end_marker, without_faulty_metadata
from wisecrack.errors import PictureError

# Above the 400-megapixel pixel-shift files of medium-format cameras.
MAX_PIXELS = 500_000_000
_LIMIT = f"limit {MAX_PIXELS // 1_000_000} megapixels"
# Pillow's own guard would refuse a 200-megapixel phone. It is global, so it is raised and not removed.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
# Editors leave megabytes of history in one chunk. The limit for all of a file's text stays.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY

# A file's content picks its decoder, so this list keeps out those that run programs, such as EPS.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000")
_DAMAGED = "truncated or damaged"
MAX_BYTES = 4 * 10**9
_DECODERS = {RAW: camera_raw, JPEG_XL: jpeg_xl}
_SIGNATURE_BYTES = 16
_TIFF_STARTS = (b"II*\0", b"MM\0*")
_ROWS_AT_ONCE = 256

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


class ChangedPictureError(PictureError):
    """The file no longer holds the picture that was asked for."""


class Pixels(NamedTuple):
    width: int  # as seen
    height: int
    digest: str  # the same for the same pixels, whatever the format and the metadata


def load_image(path: str | Path, longest_side: int | None = None) -> Image.Image:
    """The picture upright, in sRGB, on white and without metadata, shrunk to fit `longest_side`.

    Raises PictureError with a short reason. Reasons end up in pages that people share, so none holds a path.
    """
    return _as_seen(read_picture_file(Path(path)), Path(path).name, longest_side)


def load_verified(path: Path, sha256: str, longest_side: int, *, fold: bool = False) -> Image.Image:
    """As `load_image`, for what is kept under a hash: the bytes that are decoded are those that have it.

    With `fold`, a long picture is cut into strips and laid out as a page, where it would shrink to a sliver.
    """
    try:
        content = read_picture_file(path)
    except UnreadablePictureError:
        raise
    except PictureError:  # Such as a file that is being overwritten, and is empty so far.
        content = b""
    if hashlib.sha256(content).hexdigest() != sha256:
        raise ChangedPictureError("changed since it was captioned")
    return _as_seen(content, path.name, longest_side, fold)


def looks_long(path: Path) -> bool:
    """Whether the header shows a picture that would be folded. Only Pillow's formats are looked at."""
    with suppress(Exception):  # Loading it will name the fault.
        if path.is_file() and not is_placeholder(path):
            with path.open("rb") as file:
                return is_long(Image.open(file, formats=_formats_for(file.read(_SIGNATURE_BYTES))).size)
    return False


def checked_size(path: Path) -> tuple[int, int]:
    """Width and height as seen, after decoding the whole file to be sure that `load_image` can."""
    with _opened(read_picture_file(path), path.name) as source:
        size = source.size
        _decode(source, _fitted(size, 64))
        return size[::-1] if _upright_turn(source) in _SIDEWAYS else size


def read_picture_file(path: Path) -> bytes:
    """The file's bytes, unless a glance shows that they cannot be used."""
    with _faults_as_reasons():
        if is_placeholder(path):
            raise UnreadablePictureError(NOT_DOWNLOADED)
        status = path.stat()
        if stat.S_ISFIFO(status.st_mode):  # Opening one would wait for ever.
            raise PictureError("not a picture")
        if status.st_size > MAX_BYTES:
            raise PictureError(f"too large: limit {MAX_BYTES // 10**9} GB")
        with path.open("rb") as file:
            signature = file.read(_SIGNATURE_BYTES)
            if not signature:
                raise PictureError("empty file")
            if signature.startswith(GIT_LFS_POINTER):
                raise UnreadablePictureError(f"{NOT_DOWNLOADED}; run git lfs pull")
            if (kind := _foreign_kind(signature, path.name)) and kind not in decodable():
                raise PictureError(unsupported(kind))
            return signature + file.read(status.st_size)


def pixels_of(content: bytes, name: str = "") -> Pixels:
    """Decodes every pixel. The digest is of them as stored, since stripping metadata makes no new picture."""
    with _opened(content, name) as source:
        picture = _eight_bit_pixels(source)
        digest = hashlib.sha256(str(picture.size).encode())
        for top in range(0, picture.height, _ROWS_AT_ONCE):
            rows = picture.crop((0, top, picture.width, min(top + _ROWS_AT_ONCE, picture.height)))
            digest.update(to_srgb_on_white(rows, None).tobytes())
        width, height = picture.size[::-1] if _upright_turn(source) in _SIDEWAYS else picture.size
    return Pixels(width, height, digest.hexdigest())


def _as_seen(content: bytes, name: str, longest_side: int | None, fold: bool = False) -> Image.Image:
    if longest_side is not None and longest_side < 1:
        raise ValueError(f"longest_side must be at least 1, not {longest_side}")
    with _opened(content, name) as source:
        strips = strip_count(source.size) if fold else 1
        picture = _decode(source, _fitted(source.size, longest_side and longest_side * strips))
        turn = _upright_turn(source)
        if turn is not None:
            picture = picture.transpose(turn)
    if strips > 1:
        page = folded(picture, strips)
        picture = page.resize(_fitted(page.size, longest_side), Image.Resampling.LANCZOS)
    picture.info = {}
    return picture


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[Image.Image]:
    with _faults_as_reasons():
        (width, height), decode = _identify(content, name)
        if width * height > MAX_PIXELS:
            raise PictureError(f"too large: {width}x{height}, {_LIMIT}")
        with _HUGE_TURN if width * height > _HUGE_PIXELS else nullcontext():
            source = decode()
            if source.format in ("JPEG", "MPO") and (repaired := with_end_marker(content)) is not content:
                source = Image.open(io.BytesIO(repaired), formats=["JPEG"])
            with source:
                yield source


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


def _foreign_kind(content: bytes, name: str) -> str | None:
    """The format, if it is not Pillow's. The first bytes are enough for all but a renamed RAW file."""
    signature = content[:_SIGNATURE_BYTES]
    if kind := foreign_by_signature(signature):
        return kind
    # Most RAW files begin as a TIFF of their thumbnail. A JPEG under such a name is just a JPEG.
    if signature.startswith(_TIFF_STARTS):
        return foreign_by_name(name) or (RAW if content != signature and _holds_raw(content) else None)
    return None if _is_recognised(signature) else foreign_by_name(name)


def _holds_raw(tiff: bytes) -> bool:
    tags = Image.Exif()
    tags.load(tiff)
    is_thumbnail = tags.get(ExifTags.Base.NewSubfileType, 0) & 1
    return ExifTags.Base.DNGVersion in tags or bool(is_thumbnail and ExifTags.Base.SubIFDs in tags)


def _formats_for(signature: bytes) -> tuple[str, ...]:
    if signature[4:8] != b"ftyp" or signature[8:11] == b"avi":
        return _FORMATS
    import pillow_heif

    pillow_heif.register_heif_opener()
    return (*_FORMATS, "HEIF")


def _is_recognised(signature: bytes) -> bool:
    Image.preinit()
    for name in _formats_for(signature):
        if name not in Image.OPEN:
            Image.init()
        if (recognises := Image.OPEN[name][1]) and recognises(signature):
            return True
    return False


def _identify(content: bytes, name: str) -> Undecoded:
    if kind := _foreign_kind(content, name):
        if kind not in decodable():
            raise UnreadablePictureError(unsupported(kind))
        return _DECODERS[kind](content)
    signature = content[:_SIGNATURE_BYTES]
    if not _is_recognised(signature):
        raise PictureError("not a picture")
    if signature.startswith(b"\x89PNG"):
        content = without_faulty_metadata(content)
    source = Image.open(io.BytesIO(content), formats=_formats_for(signature))
    if isinstance(source, TiffImagePlugin.TiffImageFile):
        _pass_thumbnails(source)
    return Undecoded(source.size, lambda: source)


def _pass_thumbnails(tiff: TiffImagePlugin.TiffImageFile) -> None:
    """Go to the first page that is not marked as a smaller copy."""
    while tiff.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 1:
        if tiff.tell() + 1 == tiff.n_frames:
            break
        tiff.seek(tiff.tell() + 1)


def _fitted(size: tuple[int, int], longest_side: int | None) -> tuple[int, int]:
    if longest_side is None or max(size) <= longest_side:
        return size
    scale = longest_side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _decode(source: Image.Image, size: tuple[int, int]) -> Image.Image:
    # JPEG can decode at a fraction of its size. HEIF's draft is a stored preview, which proves nothing.
    draft = source.draft(None, size) if source.format in ("JPEG", "MPO") else None
    picture = _eight_bit_pixels(source)
    if picture.size != size:
        box = draft[1] if draft else None
        picture = picture.resize(size, Image.Resampling.LANCZOS, box=box, reducing_gap=3)
    return to_srgb_on_white(picture, source.info.get("icc_profile"))


def _eight_bit_pixels(source: Image.Image) -> Image.Image:
    if isinstance(source, ImageFile.ImageFile):
        scale_transparent_colour(source)
    source.load()
    return to_eight_bits(source)


def _upright_turn(source: Image.Image) -> Image.Transpose | None:
    """What remains to do after decoding: the TIFF and HEIF decoders turn the picture themselves."""
    with suppress(Exception):  # Viewers show a picture whose EXIF block is damaged.
        return _UPRIGHT.get(source.getexif().get(ExifTags.Base.Orientation, 1))
    return None
