"""What `wisecrack caption --format` writes loads in the tools that it is meant for, and theirs loads here."""

import io
import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image
from pycocotools.coco import COCO

from drawing import draw_blocks
from loopback_server import LoopbackServer
from wisecrack.cli.delivery import Delivery
from wisecrack.cli.main import main
from wisecrack.data.exports import with_files
from wisecrack.data.folders import find_pictures
from wisecrack.data.manifest import build_manifest
from wisecrack.data.picture_tables import read_references
from wisecrack.data.pictures import load_image
from wisecrack.data.tables import read_captions
from wisecrack.errors import WisecrackError

pytestmark = pytest.mark.xdist_group("formats")

EXPORTS = ["coco", "imagefolder", "txt"]
NAMES = ["a.jpg", "a.png", "café.webp", "stdin", "test/val_1.jpg"]


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One command with every format, and a picture on standard input."""
    folder = tmp_path_factory.mktemp("formats")
    for seed, name in enumerate(NAMES):
        if name != "stdin":
            draw_blocks(folder / "photos" / name, seed)
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Private Person"
    Image.new("RGB", (40, 30), "red").save(piped := io.BytesIO(), "JPEG", exif=exif)
    (folder / "photos/broken.jpg").write_text("no")
    (folder / "own.yaml").write_text("cache: cache\nscreen: {by: none}")
    before = listing(folder / "photos")

    with LoopbackServer() as server:
        flags = ["--model", "vllm:talker", "--url", server.url, "--config", "own.yaml", "--out", "out"]
        flags += [f"--format={name}" for name in ("json", *EXPORTS)]
        command = [sys.executable, "-m", "wisecrack", "caption", "photos", "-", *flags]
        finished = subprocess.run(command, cwd=folder, input=piped.getvalue(), capture_output=True)

    assert finished.returncode == 0, finished.stderr.decode()
    assert listing(folder / "photos") == before
    (folder / "printed.json").write_bytes(finished.stdout)
    return folder


@pytest.fixture
def captions(run):
    table = pl.read_parquet(run / "out/captions.parquet").filter(status="ok")
    assert sorted(name.removeprefix("photos/") for name in table["image_id"]) == NAMES
    return dict(table.select("image_id", "caption").iter_rows())


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    return datasets


def test_standard_output_is_json_with_every_row(run):
    rows = json.loads((run / "printed.json").read_bytes())
    assert rows == pl.read_parquet(run / "out/captions.parquet").to_dicts()
    assert [row["reason"] for row in rows if row["status"] == "failed"] == ["not a picture"]


def test_coco_results_load_in_pycocotools(run, captions):
    results = COCO(run / "out/coco/annotations.json").loadRes(str(run / "out/coco/results.json"))
    found = {results.imgs[each["image_id"]]["file_name"]: each["caption"] for each in results.anns.values()}
    assert found == captions


def test_the_image_folder_loads_in_datasets(run, captions, datasets):
    loaded = datasets.load_dataset("imagefolder", data_dir=str(run / "out/imagefolder"))
    assert list(loaded) == ["train"]
    rows = {row["source"]: row for row in loaded["train"]}
    assert {name: row["text"] for name, row in rows.items()} == captions
    assert rows["photos/a.png"]["image"].tobytes() == load_image(run / "photos/a.png").tobytes()
    assert rows["stdin"]["image"].size == (40, 30)
    assert not any(b"Private" in path.read_bytes() for path in (run / "out/imagefolder").iterdir())


def test_text_files_are_named_after_their_pictures(run):
    names = {path.relative_to(run / "out/txt").as_posix() for path in (run / "out/txt").rglob("*.txt")}
    stems = ["photos/a.jpg", "photos/a.png", "photos/café", "photos/test/val_1", "stdin"]
    assert names == {f"{stem}.txt" for stem in stems}


@pytest.mark.parametrize(
    "table",
    ["printed.json", "out/captions.csv", "out/coco/results.json", "out/coco/annotations.json", "out/txt"],
)
def test_what_we_write_reads_back(run, captions, table):
    pictures = {name: run / name for name in [*captions, "photos/broken.jpg"]}
    rows, warnings = read_references(run / table, pictures)
    assert (dict(rows.select("image_id", "caption").iter_rows()), warnings) == (captions, [])


def test_what_datasets_writes_and_reads_is_read_alike(run, tmp_path, datasets):
    for split, names in {"train": ["1.png", "more/2.png"], "test": ["1.png"]}.items():
        for name in names:
            draw_blocks(tmp_path / "set" / split / name, 1)
        table = datasets.Dataset.from_list([{"file_name": name, "text": f"{split} {name}"} for name in names])
        table.to_json(tmp_path / "set" / split / "metadata.jsonl")
    loaded = datasets.load_dataset("imagefolder", data_dir=str(tmp_path / "set"))
    loaded = loaded.cast_column("image", datasets.Image(decode=False))
    theirs = {(row["image"]["path"], row["text"], split) for split in loaded for row in loaded[split]}

    pictures = find_pictures([tmp_path / "set"])
    ours = read_references(tmp_path / "set", pictures)[0].select("image_id", "caption", "split")

    assert len(theirs) == 3
    assert {(str(pictures[name]), text, split) for name, text, split in ours.iter_rows()} == theirs


def test_real_coco_annotations_are_read_as_pycocotools_reads_them(shared):
    path = shared / "data/coco/captions_val2017.json"
    coco = COCO(path)
    pictures = {image["file_name"]: Path(image["file_name"]) for image in coco.imgs.values()}
    theirs = [
        (coco.imgs[each["image_id"]]["file_name"], each["caption"].strip()) for each in coco.anns.values()
    ]
    assert read_references(path, pictures)[0].select("image_id", "caption").rows() == theirs


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()

    def write(captions):
        pictures = {name: draw_blocks(Path("photos", name), len(name)) for name in captions}
        images, _ = build_manifest(pictures, None, 0, 0, Path("cache"))
        table = pl.DataFrame({"image_id": [*captions], "caption": [*captions.values()], "status": "ok"})
        delivery = Delivery([Path("photos")], "humor", Path("out"), Path("cache"), EXPORTS)
        delivery.export(with_files(table, images), Path("out"))

    return write


def test_results_for_cocos_pictures_load_against_cocos_own_annotations(export):
    export({"000000000139.jpg": "One", "val/COCO_val2014_000000000042.jpg": "Two"})
    official = {"info": {}, "images": [{"id": 42}, {"id": 139}, {"id": 7}], "annotations": []}
    Path("official.json").write_text(json.dumps(official))
    results = COCO("official.json").loadRes("out/coco/results.json")
    assert {number: own[0]["caption"] for number, own in results.imgToAnns.items()} == {139: "One", 42: "Two"}


def test_a_rerun_clears_our_old_files_and_keeps_the_users(export):
    export({"a.png": "One", "bb.png": "Two", "ccc.png": "Three"})
    Path("out/txt/a.txt").write_text("Edited")
    Path("out/txt/ccc.txt").write_text("Edited too")

    export({"a.png": "New\nline"})

    found = {path.name: path.read_text() for path in Path("out/txt").iterdir()}
    assert found == {"a.txt": "New line\n", "a-kept-1.txt": "Edited", "ccc.txt": "Edited too"}
    assert len(list(Path("out/imagefolder").iterdir())) == 2
    assert read_captions("out/imagefolder") == ["New\nline"]
    assert sorted(path.name for path in Path("out").iterdir()) == EXPORTS


@pytest.mark.parametrize("pictures", ["out/imagefolder", "out/txt/trip"])
def test_no_export_goes_among_the_pictures(tmp_path, pictures):
    draw_blocks(tmp_path / pictures / "a.png", 1)
    with pytest.raises(WisecrackError, match="give --out"):
        Delivery([tmp_path / pictures], "humor", tmp_path / "out", tmp_path / "cache", EXPORTS)


@pytest.mark.parametrize(
    ("path", "piped", "cause"),
    [("-", b"", "is empty"), ("-", bytes(11), "is too large"), ("a.jpg", b"", "a.jpg is not downloaded")],
)
def test_a_picture_that_is_not_there_gets_one_line(tmp_path, monkeypatch, path, piped, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("wisecrack.cli.standard_input.MAX_BYTES", 10)
    Path(".a.jpg.icloud").touch()
    result = CliRunner().invoke(main, ["caption", path], input=piped)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
