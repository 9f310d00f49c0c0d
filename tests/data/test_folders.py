import os
import subprocess
import sys
from pathlib import Path

import pytest

from wisecrack.data.folders import find_pictures, listing_digest
from wisecrack.errors import WisecrackError


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def create(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(b"picture")


def ids(*paths, skip=()):
    return list(find_pictures([Path(path) for path in paths], [Path(path) for path in skip]))


def test_ids_are_sorted_paths_within_the_folder(tmp_path):
    names = ["SHOUT.JPEG", "a.jpg", "a.png", "album.jpg/b.HEIC", "café {x} $y.webp", "trip/a.jpg"]
    create(*(f"photos/{name}" for name in names))
    found = find_pictures([Path("photos")])
    assert list(found.items()) == [(name, tmp_path / "photos" / name) for name in names]


def test_litter_is_ignored():
    create(
        "a.jpg", "._a.jpg", ".git/a.jpg", "__MACOSX/a.jpg", "x/@eaDir/a.jpg", "$RECYCLE.BIN/a.jpg", "a.txt"
    )
    os.mkfifo("pipe.jpg")
    assert ids(".") == ["a.jpg"]


def test_what_is_named_outright_is_taken():
    create("download", ".hidden/a.jpg")
    assert ids("download") == ["download"]
    assert ids(".hidden", skip=[".hidden"]) == ["a.jpg"]


def test_skipped_folders():
    create("a.jpg", "results/figures/plot.png", "trip/results/b.jpg")
    Path("latest").symlink_to("results")
    assert ids(".", skip=["results", "not-made-yet"]) == ["a.jpg", "trip/results/b.jpg"]


def test_links():
    create("photos/trip/a.jpg", "elsewhere/b.jpg", "beside.jpg")
    links = {"again": "trip", "trip/loop": "..", "up": "..", "more": "../elsewhere", "knot": "knot"}
    for name, target in {**links, "broken.jpg": "gone.jpg", "knot.jpg": "knot.jpg"}.items():
        Path("photos", name).symlink_to(target)
    assert ids("photos") == ["broken.jpg", "knot.jpg", "more/b.jpg", "trip/a.jpg"]
    assert ids("photos/broken.jpg") == ["broken.jpg"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads every folder")
def test_a_locked_folder_is_listed_so_that_it_is_reported():
    create("a.jpg")
    Path("locked").mkdir(mode=0)
    assert ids(".") == ["a.jpg", "locked"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8():
    create(os.fsdecode(b"caf\xe9.jpg"))
    found = find_pictures([Path()])
    assert found["caf\\xe9.jpg"].exists()
    assert listing_digest(found)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["x/a.jpg", "x/b.jpg"], ["a.jpg", "b.jpg"]),
        (["x/a.jpg", "x/b.jpg", "y/a.jpg"], ["b.jpg", "x/a.jpg", "y/a.jpg"]),
        (["x", "y"], ["x/a.jpg", "x/b.jpg", "y/a.jpg"]),
        (["old/y", "new/y"], ["new/y/a.jpg", "old/y/a.jpg"]),
        (["x", "x/a.jpg", "y/../x"], ["x/a.jpg", "x/b.jpg"]),
        (["x", "./x"], ["a.jpg", "b.jpg"]),
    ],
)
def test_several_paths_give_short_distinct_ids(paths, expected):
    create("x/a.jpg", "x/b.jpg", "y/a.jpg", "old/y/a.jpg", "new/y/a.jpg")
    assert ids(*paths) == expected


def test_nothing_to_find():
    create("empty/notes.txt")
    with pytest.raises(WisecrackError, match=r"^no pictures in empty$"):
        ids("empty")
    with pytest.raises(WisecrackError, match=r"^cannot read gone.jpg: No such file"):
        ids("empty", "gone.jpg")


@pytest.mark.parametrize(
    "change",
    [
        lambda: create("c.jpg"),
        lambda: Path("a.jpg").unlink(),
        lambda: Path("a.jpg").rename("c.jpg"),
        lambda: Path("a.jpg").write_bytes(b"another picture"),
    ],
    ids=["added", "removed", "moved", "changed"],
)
def test_the_digest_follows_the_pictures_alone(change):
    create("a.jpg", "b.jpg")
    before = listing_digest(find_pictures([Path()]))
    create("notes.txt")
    assert listing_digest(find_pictures([Path()])) == before
    change()
    assert listing_digest(find_pictures([Path()])) != before


def test_only_the_standard_library_is_imported():
    script = "import sys, wisecrack.data.folders; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"PIL", "numpy", "polars"} & set(modules)
