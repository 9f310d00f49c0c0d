"""JPEG XL and camera RAW, whose decoders come with extras."""

import io
from collections.abc import Callable
from typing import NamedTuple

from PIL import Image

from wisecrack.data.formats import RAW, unsupported
from wisecrack.errors import PictureError


class Undecoded(NamedTuple):
    """The size comes from the header, so that a huge picture is refused before it takes any memory."""

    size: tuple[int, int]
    decode: Callable[[], Image.Image]


def jpeg_xl(content: bytes) -> Undecoded:
    import pyjpegxl

    def decode() -> Image.Image:
        # These are upright already, so the EXIF block is left behind.
        metadata, samples = pyjpegxl.decode_to_numpy(content, dtype="uint8")
        picture = Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)
        picture.info["icc_profile"] = metadata.icc_profile
        return picture

    header = pyjpegxl.probe(content)
    return Undecoded((header.width, header.height), decode)


def camera_raw(content: bytes) -> Undecoded:
    import rawpy

    def decode() -> Image.Image:
        with raw:
            # Half size needs no demosaicing, and is still more than a model or the gallery takes.
            samples = raw.postprocess(use_camera_wb=True, half_size=True)
        return Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)

    try:
        raw = rawpy.imread(io.BytesIO(content))
        return Undecoded((raw.sizes.raw_width, raw.sizes.raw_height), decode)
    except rawpy.LibRawFileUnsupportedError as error:
        raise PictureError(unsupported(RAW)) from error
