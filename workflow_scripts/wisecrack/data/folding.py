"""Folding a long screenshot or a panorama into a page, as a newspaper sets one long column."""

import math

from PIL import Image

# Folding in two makes a square of this shape. A phone's screen and a three-panel comic stay whole.
_LEAST_RATIO = 4
_LEAST_LENGTH = 1024
_GREY = (127, 127, 127)


def is_long(size: tuple[int, int]) -> bool:
    return max(size) > _LEAST_LENGTH and max(size) >= _LEAST_RATIO * min(size)


def strip_count(size: tuple[int, int]) -> int:
    """As many as make the page nearest to a square."""
    return round(math.sqrt(max(size) / min(size))) if is_long(size) else 1


def folded(picture: Image.Image, strips: int) -> Image.Image:
    """A tall picture as columns from left to right, and a wide one as rows from the top."""
    if picture.width > picture.height:
        flip = Image.Transpose.TRANSPOSE
        return folded(picture.transpose(flip), strips).transpose(flip)
    width, height = picture.size
    # Neighbours share a little, so that a line of text at a cut is whole in one of them.
    overlap, gap = width // 12, math.ceil(width / 40)
    step = math.ceil((height - overlap) / strips)
    page = Image.new("RGB", (strips * (width + gap) - gap, step + overlap), _GREY)
    for strip in range(strips):
        page.paste(picture, (strip * (width + gap), -strip * step))
    return page
