import shutil

import pytest
from PIL import Image

from drawing import draw_blocks
from wisecrack.data.pictures import load_image
from wisecrack.datasets.fetching import combine
from wisecrack.datasets.likeness import HeldOut, thumbnail
from wisecrack.datasets.rows import Row, as_table


def shrunk(source, target):
    picture = load_image(source)
    picture.resize((picture.width * 2 // 5, picture.height * 2 // 5)).save(target, quality=40)


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("same.png", shutil.copy),
        ("pixels.bmp", lambda source, target: load_image(source).save(target)),
        ("lossy.jpg", lambda source, target: load_image(source).save(target, quality=30)),
        ("large.webp", lambda source, target: load_image(source).resize((500, 400)).save(target)),
        ("grey.png", lambda source, target: load_image(source).convert("L").save(target)),
    ],
)
@pytest.mark.parametrize("split", ["train", "dev"])
def test_a_copy_of_a_test_picture_is_dropped(tmp_path, caplog, name, copy, split):
    original, other = (draw_blocks(tmp_path / f"{seed}.png", seed) for seed in range(2))
    copy(original, tmp_path / name)
    training = as_table("a", [Row(tmp_path / name, "Copy", split), Row(other, "Other", split)])
    table = combine([training, as_table("b", [Row(original, "Held out", "test")])])
    assert table["caption"].to_list() == ["Other", "Held out"]
    assert "1 train or dev picture(s)" in caplog.text


def test_a_blank_picture_matches_only_its_like(tmp_path):
    for shade in (255, 200):
        Image.new("L", (20, 20), shade).save(tmp_path / f"{shade}.png")
    held_out = HeldOut()
    held_out.add(thumbnail(tmp_path / "255.png", None))
    assert [thumbnail(tmp_path / f"{shade}.png", None) in held_out for shade in (255, 200)] == [True, False]


def test_a_changed_file_is_looked_at_again(tmp_path):
    before = thumbnail(draw_blocks(tmp_path / "a.png", 0), tmp_path / "cache")
    assert (thumbnail(draw_blocks(tmp_path / "a.png", 1), tmp_path / "cache") != before).any()


def test_real_pictures_match_their_copies_and_not_each_other(shared, tmp_path):
    paths = sorted((shared / "data").glob("*/images/*"))
    assert len(paths) > 200
    held_out = HeldOut()
    for path in paths:
        levels = thumbnail(path, None)
        assert levels not in held_out, path
        held_out.add(levels)
        shrunk(path, tmp_path / "copy.jpg")
        assert thumbnail(tmp_path / "copy.jpg", None) in held_out, path
