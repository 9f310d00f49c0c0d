"""From any of Pillow's pixel modes to the colours on a screen."""

import io
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageFile

# Cameras and scanners often store 8 or 12 bits in a wider sample, which would otherwise look black.
_USUAL_WHITES = (255, 4095, 65535)
_TIFF_UNSIGNED = (1,)
_TIFF_WHITE_IS_ZERO = 0


def scale_transparent_colour(source: ImageFile.ImageFile) -> None:
    """Before loading: Pillow brings 16-bit pixels to 8 bits, but not the colour that means transparent."""
    if source.format == "PNG" and "transparency" in source.info and source.tile[0].args == "RGB;16B":
        source.info["transparency"] = tuple(sample >> 8 for sample in source.info["transparency"])


def to_eight_bits(picture: Image.Image) -> Image.Image:
    """The picture in a mode that can be resampled, with any transparency as an alpha band."""
    if picture.mode == "F" or picture.mode.startswith("I"):
        return _deep_grey_to_eight_bits(picture)
    is_grey = picture.mode in ("1", "L", "LA")
    if picture.has_transparency_data:
        mode = "LA" if is_grey else "RGBA"
    elif picture.mode == "CMYK":
        mode = "CMYK"
    else:
        mode = "L" if is_grey else "RGB"
    return picture if picture.mode == mode else picture.convert(mode)


def to_srgb_on_white(picture: Image.Image, icc_profile: bytes | None) -> Image.Image:
    """A new RGB picture from what `to_eight_bits` gives."""
    if picture.mode not in ("LA", "RGBA"):
        return _to_srgb(picture, icc_profile)
    colours = _to_srgb(picture.convert(picture.mode.removesuffix("A")), icc_profile)
    page = Image.new("RGB", picture.size, "white")
    page.paste(colours, mask=picture.getchannel("A"))
    return page


def _to_srgb(picture: Image.Image, icc_profile: bytes | None) -> Image.Image:
    if icc_profile:
        # Like a viewer, ignore a profile that is damaged or was made for another mode.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.buildTransform(io.BytesIO(icc_profile), srgb, picture.mode, "RGB").apply(picture)
    return picture.convert("RGB")


def _deep_grey_to_eight_bits(picture: Image.Image) -> Image.Image:
    """Scale the samples, where Pillow's `convert` would clip all but the darkest to white."""
    samples = np.asarray(picture)
    tiff_tags = getattr(picture, "tag_v2", None)
    is_unsigned = tiff_tags and tiff_tags.get(ExifTags.Base.SampleFormat, _TIFF_UNSIGNED) == _TIFF_UNSIGNED
    if is_unsigned and samples.dtype == np.int32:
        samples = samples.view(np.uint32)

    levels = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    levels -= levels.min(initial=0)
    brightest = float(levels.max())
    whites = (1,) if picture.mode == "F" else _USUAL_WHITES
    levels *= 255 / next((white for white in whites if white >= brightest), brightest)
    grey = levels.round(out=levels).astype(np.uint8)

    if tiff_tags and tiff_tags.get(ExifTags.Base.PhotometricInterpretation) == _TIFF_WHITE_IS_ZERO:
        grey = 255 - grey
    if "transparency" in picture.info:
        grey[samples == picture.info["transparency"]] = 255
    return Image.fromarray(grey)
