"""Draws a picture with its caption, for the app, the command and Python alike."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

import regex
from icu4py.breakers import LineBreaker
from PIL import Image, ImageDraw, ImageFont

from wisecrack.captioning.fonts import BOLD, SERIF, font_for
from wisecrack.captioning.given import GivenPicture, as_file
from wisecrack.data.pictures import load_image
from wisecrack.data.store import digest
from wisecrack.errors import WisecrackError

LAYOUTS = ("below", "meme")
MOST_CHARACTERS = 1000
LEAST_WIDTH = 400  # a narrower picture gets margins, so that its caption can be read
LEAST_FONT_SIZE = 10
INK = "#1c1a17"
LOSSLESS = (".png", ".gif", ".bmp")
JPEG_LONGEST_SIDE = 65_500
_CLAUSE_END = regex.compile(r"(?<=[.!?:;,\u2014])\s+|(?<=[。、\uff01\uff1f])(?=\p{L})")


@dataclass(frozen=True)
class Lettering:
    font: ImageFont.FreeTypeFont
    blocks: list[list[str]]  # the lines of each text
    leading: float


def draw_caption(picture: GivenPicture, text: str, layout: str = "below") -> Image.Image:
    """The picture at full size, upright and without metadata, with `text` "below" it or as a "meme"."""
    if layout not in LAYOUTS:
        raise WisecrackError(f"layout is {layout!r}, which is not one of {', '.join(LAYOUTS)}")
    if len(text) > MOST_CHARACTERS:
        raise WisecrackError(f"a caption of over {MOST_CHARACTERS} characters cannot be drawn")
    with as_file(picture) as path:
        image = load_image(path)
    if not (text := text.strip()):
        return image
    if image.width < LEAST_WIDTH:
        image = _on_white(image, LEAST_WIDTH, image.height)
    return _as_meme(image, text) if layout == "meme" else _with_line_below(image, text)


def drawn_file(picture: Path, name: str, text: str, layout: str) -> tuple[str, bytes]:
    """A file name that tells a picture's captions apart, and the content: PNG for a PNG, JPEG for a photo."""
    image = draw_caption(picture, text, layout)
    is_lossless = picture.suffix.lower() in LOSSLESS or max(image.size) > JPEG_LONGEST_SIDE
    # These lengths keep the name within every file system's 255 bytes.
    parts = [_slug(PurePath(name).stem)[:24], _slug(text)[:32], digest([name, text, layout])[:6]]
    stem = "-".join(filter(None, (part.strip("-") for part in parts)))
    return (f"{stem}.png", encoded(image, "PNG")) if is_lossless else (f"{stem}.jpg", encoded(image, "JPEG"))


def encoded(image: Image.Image, kind: str) -> bytes:
    options = {"quality": 92, "subsampling": 0} if kind == "JPEG" else {"compress_level": 3}
    image.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def wrap(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Lines break where Unicode allows it, and within a word only if the word fits no line."""
    lines = []
    for paragraph in text.splitlines():
        lines.append("")
        for word in LineBreaker(" ".join(paragraph.split()), "en"):
            for piece in [word] if fits(word.rstrip()) else regex.findall(r"\X", word):
                if not lines[-1] or fits((lines[-1] + piece).rstrip()):
                    lines[-1] += piece
                else:
                    lines.append(piece)
    return [line.strip() for line in lines]


def _with_line_below(image: Image.Image, text: str) -> Image.Image:
    font, text = font_for(text, SERIF)
    unit = max(min(image.width, 2 * image.height), LEAST_WIDTH)  # a panorama must not get giant letters
    lettering, margin = _set([text], font, unit / 24, image.width * 0.9, unit / 3, 1.35), unit / 26
    (lines,) = lettering.blocks
    sheet = _on_white(image, image.width, image.height + round(len(lines) * lettering.leading + 2 * margin))
    _write(sheet, lines, lettering, image.height + margin, INK, 0)
    return sheet


def _as_meme(image: Image.Image, text: str) -> Image.Image:
    font, text = font_for(text.upper(), BOLD)
    size = min(image.width / 13, image.height / 9)
    lettering = _set(_top_and_bottom(text), font, size, image.width * 0.92, image.height * 0.4, 1.15)
    top, bottom = lettering.blocks
    margin, outline = lettering.leading / 3, max(1, round(lettering.font.size / 13))
    # Only a tiny picture is too low for its text.
    if (needed := round((len(top) + len(bottom)) * lettering.leading + 2 * margin)) > image.height:
        image = _on_white(image, image.width, needed)
    _write(image, top, lettering, margin, "white", outline)
    _write(
        image, bottom, lettering, image.height - margin - len(bottom) * lettering.leading, "white", outline
    )
    return image


def _top_and_bottom(text: str) -> list[str]:
    """The set-up and the punchline: at a line break, or else at the most central end of a clause."""
    if "\n" in text:
        return text.split("\n", 1)
    cuts = [found.end() for found in _CLAUSE_END.finditer(text)]
    cut = min(cuts, key=lambda place: abs(place - len(text) / 2), default=0)
    return [text[:cut], text[cut:]]


def _set(texts: list[str], path: Path, size: float, width: float, height: float, spacing: float) -> Lettering:
    """The largest lettering up to `size` that fits, in lines of nearly even length."""
    font = ImageFont.truetype(path, max(size, LEAST_FONT_SIZE))

    def lines_of(text: str, room: float) -> list[str]:
        return wrap(text, lambda line: font.getlength(line) <= room)

    counts = [len(lines_of(text, width)) for text in texts]
    if sum(counts) * font.size * spacing > height and size > LEAST_FONT_SIZE:
        return _set(texts, path, size * 0.9, width, height, spacing)
    blocks = []
    for text, count in zip(texts, counts, strict=True):
        widest_word = max((font.getlength(word) for word in LineBreaker(text, "en")), default=0)
        rooms = [room for tenths in range(11, 20) if (room := width * tenths / 20) >= widest_word]
        blocks.append(next(lines for room in [*rooms, width] if len(lines := lines_of(text, room)) <= count))
    return Lettering(font, blocks, font.size * spacing)


def _write(
    image: Image.Image, lines: list[str], lettering: Lettering, top: float, colour: str, outline: int
) -> None:
    pen = ImageDraw.Draw(image)
    for row, line in enumerate(lines):
        centre = (image.width / 2, top + (row + 0.5) * lettering.leading)
        pen.text(centre, line, colour, lettering.font, "mm", stroke_width=outline, stroke_fill="black")


def _on_white(image: Image.Image, width: int, height: int) -> Image.Image:
    sheet = Image.new("RGB", (width, height), "white")
    sheet.paste(image, ((width - image.width) // 2, 0))
    return sheet


def _slug(text: str) -> str:
    return str(regex.sub(r"[^\p{L}\p{M}\p{N}]+", "-", regex.sub("['\u2019]", "", text.lower())))
