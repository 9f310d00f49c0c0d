import errno
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image

from wisecrack.data.folders import find_pictures
from wisecrack.data.manifest import build_manifest, without_copies
from wisecrack.data.pictures import load_image
from wisecrack.errors import WisecrackError


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def opened(monkeypatch):
    """The names of the pictures that get opened."""
    names = set()
    really_open = Path.open

    def spy(path, *arguments, **options):
        if path.suffix == ".bmp":
            names.add(path.name)
        return really_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", spy)
    return names


def draw(folder, *shades):
    for shade in shades:
        Image.new("L", (3, 2), shade).save(folder / f"{shade}.bmp")


def build(folder, given=None, train=0.5, dev=0.2, **options):
    table = given and pl.DataFrame(given, ["image_id", "split"], orient="row")
    return build_manifest(find_pictures([folder]), table, train, dev, folder.parent / "cache", **options)


def splits(manifest):
    return dict(manifest.select("image_id", "split").iter_rows())


def test_a_row_for_each_file(folder):
    draw(folder, 1)
    (folder / "empty.png").touch()
    (folder / "0 broken.jpg").symlink_to("gone.jpg")
    manifest, warnings = build(folder, train=0, dev=0)
    assert " ".join(manifest.columns) == "image_id path sha256 width height split status reason pixels"
    assert manifest.drop("path", "sha256", "pixels").rows() == [
        ("0 broken.jpg", None, None, None, "failed", "unreadable: no such file or directory"),
        ("1.bmp", 3, 2, "test", "ok", None),
        ("empty.png", None, None, None, "failed", "empty file"),
    ]
    assert manifest["path"][1] == str(folder / "1.bmp")
    assert manifest["sha256"][1] == hashlib.sha256((folder / "1.bmp").read_bytes()).hexdigest()
    assert warnings == []


def test_the_messy_folder(shared, folder):
    script = shared / "tools" / "make_messy_folder.py"
    listing = subprocess.check_output([sys.executable, script, folder], encoding="utf-8")
    expected = dict(line.split("\t") for line in listing.splitlines() if not line.endswith("ignored"))
    manifest, _ = build(folder)
    assert manifest["image_id"].to_list() == sorted(expected)
    for row in manifest.iter_rows(named=True):
        result, _, detail = expected[row["image_id"]].partition(": ")
        if result == "ok":
            assert (row["status"], row["width"], row["height"]) == ("ok", 96, 64)
            quarters = np.asarray(load_image(row["path"]))[16::32, 24::48].mean(axis=-1)
            assert quarters == pytest.approx(np.array([[0, 255], [255, 255]]), abs=8)
        else:
            assert row["reason"].startswith(detail)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_a_failed_row(folder):
    draw(folder, 1)
    shutil.copy(folder / "1.bmp", folder / os.fsdecode(b"caf\xe9.bmp"))
    assert build(folder)[0]["reason"].to_list() == [None, "its name is not UTF-8: rename it"]


def test_splits_follow_the_shares_and_adding_pictures_moves_none(folder):
    draw(folder, *range(100))
    before = splits(build(folder)[0])
    draw(folder, *range(100, 256))
    after = splits(build(folder)[0])
    assert before.items() <= after.items()
    shares = [list(after.values()).count(split) / 256 for split in ("train", "dev", "test")]
    assert shares == pytest.approx([0.5, 0.2, 0.3], abs=0.08)
    assert set(build(folder, train=1, dev=0)[0]["split"]) == {"train"}


def test_a_given_split_holds_for_every_copy(folder):
    draw(folder, 1, 2)
    shutil.copy(folder / "1.bmp", folder / "copy.bmp")
    manifest, warnings = build(folder, [("1.bmp", "dev"), ("1.bmp", None), ("2.bmp", None)], train=0, dev=0)
    assert (splits(manifest), warnings) == ({"1.bmp": "dev", "2.bmp": "test", "copy.bmp": "dev"}, [])


@pytest.mark.parametrize(("loser", "winner"), [("train", "dev"), ("train", "test"), ("dev", "test")])
def test_copies_never_land_in_two_splits(folder, loser, winner):
    draw(folder, 1)
    shutil.copy(folder / "1.bmp", folder / "copy.bmp")
    manifest, [warning] = build(folder, [("1.bmp", loser), ("copy.bmp", winner)])
    assert set(manifest["split"]) == {winner}
    assert warning.endswith(f"'1.bmp' ({winner}), 'copy.bmp' ({winner})")


def test_only_changed_pictures_are_read_again(folder, opened):
    draw(folder, 1, 2)
    (folder / "bad.bmp").write_text("<html>")
    first, _ = build(folder)
    opened.clear()
    assert build(folder)[0].equals(first)
    assert opened == set()

    Image.new("L", (5, 5)).save(folder / "2.bmp")
    draw(folder, 3)
    ticks = []
    manifest, _ = build(folder, on_progress=lambda: ticks.append(1))
    assert opened == {"2.bmp", "3.bmp"}
    assert manifest["width"].to_list() == [3, 5, 3, None]
    assert len(ticks) == 4


@pytest.mark.parametrize("damage", [b"", b'{"a": [', b"\xff\xfe", b'{"a": 1}', b"[]"])
def test_a_damaged_memo_is_rebuilt(folder, opened, damage):
    draw(folder, 1)
    first, _ = build(folder)
    [memo] = (folder.parent / "cache").rglob("*.json")
    memo.write_bytes(damage)
    assert build(folder)[0].equals(first)
    opened.clear()
    build(folder)
    assert opened == set()


def test_a_passing_fault_is_not_remembered(folder, monkeypatch):
    draw(folder, 1, 2)
    really_open = Path.open

    def flaky_drive(path, *arguments, **options):
        if path.name == "1.bmp":
            raise OSError(errno.EIO, "Input/output error", str(path))
        return really_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", flaky_drive)
        assert build(folder)[0]["reason"].to_list() == ["unreadable: input/output error", None]
    assert build(folder)[0]["reason"].to_list() == [None, None]


def test_an_interrupted_run_keeps_what_it_read(folder, opened):
    def interrupt():
        raise KeyboardInterrupt

    draw(folder, 1, 2)
    with pytest.raises(KeyboardInterrupt):
        build(folder, on_progress=interrupt)
    opened.clear()
    build(folder)
    assert opened == {"2.bmp"}


def test_no_usable_picture(folder):
    (folder / "a.jpg").touch()
    with pytest.raises(WisecrackError, match=r"^no usable picture among 1 file\(s\); 'a.jpg': empty file$"):
        build(folder)


def test_files_with_the_same_pixels_share_a_split_and_count_once(folder):
    for number in range(40):
        noise = Image.fromarray(np.random.default_rng(number).integers(0, 256, (8, 8, 3), np.uint8))
        noise.save(folder / f"{number} a.jpg")
        noise.save(folder / f"{number} b.jpg", comment="again")
        with Image.open(folder / f"{number} a.jpg") as decoded:
            decoded.convert("RGBA").save(folder / f"{number} c.png")
    manifest, _ = build(folder, [("0 b.jpg", "dev")], train=0.5, dev=0)
    by_picture = manifest.group_by(pl.col("image_id").str.head(-6)).agg(pl.col("split").unique())
    assert manifest["sha256"].n_unique() == 120
    assert by_picture["split"].list.len().to_list() == [1] * 40
    assert splits(manifest)["0 c.png"] == "dev"
    assert 12 <= manifest.filter(split="train").height / 3 <= 27
    assert without_copies(manifest)["image_id"].to_list() == sorted(f"{n} a.jpg" for n in range(40))


def test_a_picture_without_a_copy_is_placed_by_its_files_hash(folder):
    """Stored adapters and replies are found only while the splits stay."""
    draw(folder, *range(40))
    for sha256, split in build(folder)[0].select("sha256", "split").iter_rows():
        place = int(sha256, 16) / 16**64
        assert split == ("train" if place < 0.5 else "dev" if place < 0.7 else "test")


def test_photos_that_cannot_be_read_are_failed_rows(folder):
    draw(folder, 1)
    (folder / "b.psd").write_bytes(b"8BPS" + bytes(40))
    Image.new("RGB", (16, 12)).save(folder / "c.ARW", "TIFF")
    assert build(folder)[0].select("image_id", "reason").rows() == [
        ("1.bmp", None),
        ("b.psd", "unsupported format: Photoshop; export it as JPEG or PNG"),
        ("c.ARW", "unsupported format: camera RAW; export it as JPEG or PNG"),
    ]
