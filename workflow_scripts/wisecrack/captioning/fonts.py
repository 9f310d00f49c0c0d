"""Finds a font for a caption: DejaVu, which comes with matplotlib, or else one of this machine's."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font

from wisecrack.errors import WisecrackError

_DEJAVU = Path(matplotlib.get_data_path(), "fonts", "ttf")
SERIF, SANS, BOLD = (_DEJAVU / f"DejaVu{name}.ttf" for name in ("Serif", "Sans", "Sans-Bold"))


def font_for(text: str, preferred: Path) -> tuple[Path, str]:
    """A font with all of the text's letters and digits, and the text less any symbols that it lacks."""
    wanted = {character for character in text if not character.isspace()}
    letters = set(filter(str.isalnum, wanted))
    # For a symbol, it is worth trying DejaVu Sans, but not a stranger.
    for font in (preferred, SANS):
        if wanted <= _characters(font):
            return font, text
    for font in _candidates(preferred):
        if letters <= (known := _characters(font)):
            return font, "".join(each for each in text if each in known or each.isspace())
    raise WisecrackError(
        f"no font on this machine has {min(letters - _characters(SANS))!r} and the caption's other letters; "
        "install one for that script, such as Noto"
    )


def _candidates(preferred: Path) -> Iterator[Path]:
    yield from (preferred, SANS)
    from matplotlib.font_manager import findSystemFonts  # its first import takes seconds

    yield from sorted(map(Path, findSystemFonts()))


@lru_cache(maxsize=8)
def _characters(font: Path) -> frozenset[str]:
    with suppress(OSError, RuntimeError):
        # Last Resort draws a box for every character.
        if (face := FT2Font(str(font))).scalable and "LastResort" not in face.postscript_name:
            return frozenset(map(chr, face.get_charmap()))
    return frozenset()
