"""A picture as Python code gives it: a path, or a Pillow image."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from wisecrack.errors import PictureError, cause_of

type GivenPicture = str | os.PathLike[str] | Image.Image
_PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")
_TIFF_MODES = ("CMYK", "I", "F")


@contextmanager
def as_file(picture: GivenPicture) -> Iterator[Path]:
    """An image is written out without loss, so that it is read as any other picture is."""
    if not isinstance(picture, Image.Image):
        path = Path(picture).expanduser().absolute()
        if not path.is_file():
            raise PictureError(f"{picture} is a folder" if path.is_dir() else f"there is no file {picture}")
        yield path
        return
    with TemporaryDirectory(prefix="wisecrack-") as folder:
        path = Path(folder, "picture.tif" if picture.mode in _TIFF_MODES else "picture.png")
        try:
            upright = ImageOps.exif_transpose(picture)
            is_writable = upright.mode in _PNG_MODES + _TIFF_MODES
            (upright if is_writable else upright.convert("RGBA")).save(path, compress_level=1)
        except (OSError, ValueError, SystemError) as error:
            raise PictureError(f"cannot read the image: {cause_of(error)}") from error
        yield path
