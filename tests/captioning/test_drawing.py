import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from wisecrack import WisecrackError, draw_caption
from wisecrack.captioning.drawing import LAYOUTS, drawn_file, wrap
from wisecrack.captioning.fonts import SERIF, font_for

BLUE = (0, 90, 200)


def inked(image, ground):
    """The rows and the columns that hold anything but the ground."""
    differs = (np.asarray(image) != ground).any(axis=2)
    return np.flatnonzero(differs.any(axis=1)), np.flatnonzero(differs.any(axis=0))


@pytest.mark.parametrize("text", ["Hi.", "It is a long way to the sea. " * 12, "m" * 200, "שלום עולם"])
def test_a_line_goes_below_the_untouched_picture_and_within_its_margins(text):
    picture = Image.new("RGB", (900, 600), BLUE)

    drawn = draw_caption(picture, text)

    assert drawn.crop((0, 0, 900, 600)).tobytes() == picture.tobytes()
    rows, columns = inked(drawn.crop((0, 600, *drawn.size)), (255, 255, 255))
    assert 10 < rows[0] < rows[-1] < drawn.height - 610
    assert 40 < columns[0] < columns[-1] < 860


@pytest.mark.parametrize(
    ("text", "has_top"), [("I came. I napped.", True), ("Up\ndown", True), ("Just one thought", False)]
)
def test_meme_text_leaves_the_middle_and_the_size_alone(text, has_top):
    drawn = draw_caption(Image.new("RGB", (900, 600), BLUE), text, "meme")

    rows, _ = inked(drawn, BLUE)
    assert drawn.size == (900, 600)
    assert (rows[0] < 100, rows[-1] > 500) == (has_top, True)
    assert not any(200 < row < 400 for row in rows)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [(1, 1), (4000, 20), (20, 2000)])
def test_any_shape_of_picture_gets_its_caption(size, layout):
    drawn = draw_caption(Image.new("RGB", size, "white"), "Is this thing on? " * 3, layout)

    rows, columns = inked(drawn, (255, 255, 255))
    assert 0 < rows[0] < rows[-1] < drawn.height - 1
    assert 0 < columns[0] < columns[-1] < drawn.width - 1


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_file_is_upright_at_full_size_and_without_metadata(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Private Person"
    Image.new("RGB", (2400, 1800), BLUE).save(path := tmp_path / f"a{suffix}", exif=exif, comment="Private")

    name, content = drawn_file(path, f"../trip/My cat{suffix}", "I'm not/here.", "meme")

    saved = Image.open(io.BytesIO(content))
    assert (saved.size, dict(saved.getexif())) == ((1800, 2400), {})
    assert b"Private" not in content
    assert (name[:19], name[25:]) == ("my-cat-im-not-here-", suffix)
    assert drawn_file(path, f"../trip/My cat{suffix}", "I'm not here!", "meme")[0] != name


@given(st.text("ab 猫。-\n", max_size=40), st.integers(1, 12))
def test_wrapping_loses_nothing_and_every_line_fits(text, width):
    lines = wrap(text, lambda line: len(line) <= width)

    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(len(line) <= width for line in lines)


def test_no_character_is_drawn_as_a_box():
    assert font_for("Hi \U0001faa9", SERIF) == (SERIF, "Hi ")
    with pytest.raises(WisecrackError, match="no font on this machine"):
        font_for("\U00016a70 \U0001e290 \U00030000", SERIF)


@pytest.mark.parametrize(
    ("text", "layout", "cause"), [("a" * 1001, "below", "over 1000"), ("a", "up", "'up'")]
)
def test_what_cannot_be_drawn_is_refused(text, layout, cause):
    with pytest.raises(WisecrackError, match=cause):
        draw_caption(Image.new("RGB", (9, 9)), text, layout)
