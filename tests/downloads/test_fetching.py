import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from pydantic import ValidationError

from drawing import draw_blocks
from loopback_sources import QUOTA_PAGE, parquet, picture, zipped
from wisecrack.data.coco import read_coco_documents
from wisecrack.data.folders import file_stamp
from wisecrack.datasets import files as dataset_files
from wisecrack.datasets.fetching import combine, fetch_coco
from wisecrack.datasets.rows import SCHEMA
from wisecrack.datasets.settings import Sources
from wisecrack.errors import WisecrackError

PICTURES = {
    "newyorker": {"test": 3},
    "oxford_hic": {"test": 4, "dev": 2, "train": 6},
    "senticap": {"test": 4},
    "sarcasm": {"dev": 2, "train": 4},
}
ALL_SPLITS = ["train", "dev", "test"]
COCO_ARCHIVE = "/annotations_trainval2014.zip"
LISTING = "/api/datasets/tiny/newyorker/revision/v1?blobs=true"
CARTOONS = "/datasets/tiny/newyorker/resolve/v1/explanation/test-00000-of-00001.parquet"


def pictures_by_split(table):
    return dict(table.group_by("split").agg(pl.col("image_id").n_unique()).iter_rows())


def stamps(folder):
    return {path: file_stamp(path) for path in [folder, *folder.rglob("*")]}


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("name", PICTURES)
def test_a_source_is_fetched_once(server, get, name, caplog):
    table = get(name)
    assert table.schema == SCHEMA
    assert pictures_by_split(table) == PICTURES[name]
    assert table["image_id"].str.starts_with(f"{name}/").all()
    assert all(Path(path).is_absolute() and Path(path).is_file() for path in table["path"])
    assert len(server.paths()) == len(set(server.paths()))
    assert not caplog.records

    server.requests.clear()
    before = [file_stamp(Path(path)) for path in table["path"]]
    assert get(name).equals(table)
    assert [file_stamp(Path(path)) for path in table["path"]] == before
    assert not server.requests


def test_runs_that_share_the_folder_download_each_file_once(server, get):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(get, ["oxford_hic"] * 2)
    assert first.equals(second)
    assert len(server.paths()) == len(set(server.paths()))


def test_the_sources_combine_without_loss(get):
    tables = [get(name) for name in PICTURES]
    assert combine(tables).equals(pl.concat(tables))


def test_a_cartoon_has_its_captions_and_not_their_explanations(get):
    table = get("newyorker", splits=ALL_SPLITS)
    assert pictures_by_split(table) == {"train": 3, "dev": 2, "test": 3}
    assert table.filter(image_id="newyorker/501.jpg").height == 2
    assert table["caption"].str.starts_with("The ").all()


@pytest.mark.parametrize(
    ("name", "path", "saved"),
    [
        ("newyorker", CARTOONS, "v1/explanation/test-00000-of-00001.parquet"),
        ("oxford_hic", "/oxford_hic_data.csv", "oxford_hic_data.csv"),
        ("senticap", "/senticap_dataset.zip", "senticap_dataset.zip"),
    ],
)
@pytest.mark.parametrize("fault", [404, QUOTA_PAGE, b"Try again tomorrow"], ids=["dead", "quota", "text"])
def test_a_lost_file_says_what_to_put_where(server, get, tmp_path, name, path, saved, fault):
    server.faults[path] = [fault] * 9
    with pytest.raises(WisecrackError) as caught:
        get(name)
    advised = Path(str(caught.value).partition("save it as ")[2])
    assert advised == tmp_path / "datasets" / name / saved
    assert "\n" not in str(caught.value)

    advised.write_bytes(server.files[path])
    assert pictures_by_split(get(name)) == PICTURES[name]


def test_a_shard_must_match_the_listing(server, get):
    server.files[CARTOONS] = parquet([{"other": 1}])
    with pytest.raises(WisecrackError, match="its sha256 is"):
        get("newyorker")


@pytest.mark.parametrize(
    ("fault", "cause"), [(404, "HTTP 404"), (503, "HTTP 503"), (QUOTA_PAGE, "no list"), (b"[]", "no list")]
)
def test_a_lost_listing_asks_for_a_folder(server, get, fault, cause):
    server.faults[LISTING] = [fault] * 2
    with pytest.raises(WisecrackError, match=rf"explanation/test-\*.parquet .*{cause}.*newyorker.folder"):
        get("newyorker")


def test_a_subset_that_the_hub_lacks_is_named(get):
    with pytest.raises(WisecrackError, match=r"other/test-\*.parquet .*no such file"):
        get("newyorker", subset="other")


def test_a_listing_is_asked_for_again_and_gets_no_token(server, get, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    server.faults[LISTING] = [503]
    assert pictures_by_split(get("newyorker")) == {"test": 3}
    assert not any(headers["Authorization"] for _, headers in server.requests)


def test_what_an_earlier_release_downloaded_needs_no_network(server, get, tmp_path):
    name = Path(CARTOONS).name
    listed = {"type": "file", "path": f"explanation/{name}", "size": 1, "lfs": {"oid": "0" * 64, "size": 1}}
    files = {name: server.files[CARTOONS], "listing.json": json.dumps([listed]).encode()}
    fill(tmp_path / "datasets/newyorker/v1/explanation", files)
    assert pictures_by_split(get("newyorker")) == {"test": 3}
    assert not server.requests


def test_a_filled_folder_is_only_read_and_other_folds_stay_out(server, get, tmp_path):
    files = {"explanation/test-0.parquet": server.files[CARTOONS], "explanation_1/test-0.parquet": b"other"}
    folder = fill(tmp_path / "my [files]", files)
    before = stamps(folder)
    assert pictures_by_split(get("newyorker", folder=folder)) == {"test": 3}
    assert stamps(folder) == before
    assert not server.requests


@pytest.mark.parametrize("name", PICTURES)
def test_an_empty_folder_says_what_it_lacks(server, get, tmp_path, name):
    (tmp_path / "mine").mkdir()
    with pytest.raises(WisecrackError, match=rf"mine has no .*\.(parquet|csv|zip); .*datasets.{name}.folder"):
        get(name, folder=tmp_path / "mine")
    assert not server.requests


@pytest.mark.parametrize("content", [b"junk", parquet([{"image": 1}]), parquet([{"other": 1}])], ids=len)
def test_a_wrong_parquet_file_is_named(get, tmp_path, content):
    with pytest.raises(WisecrackError, match=r"test-0.parquet is not a Parquet file with the columns"):
        get("newyorker", folder=fill(tmp_path / "mine", {"test-0.parquet": content}))


def test_a_damaged_picture_in_a_shard_is_left_out(get, tmp_path, caplog):
    rows = [
        {"image": {"bytes": content}, "contest_number": number, "caption_choices": "Well."}
        for number, content in enumerate([picture(1), picture(2)[:300], None])
    ]
    table = get("newyorker", folder=fill(tmp_path / "mine", {"test-0.parquet": parquet(rows)}))
    assert table["image_id"].to_list() == ["newyorker/0.jpg"]
    assert "1 missing or damaged" in caplog.text


def test_sarcasm_as_its_authors_published_it(get, tmp_path):
    big = 2**60 + 1
    lines = {
        "text/train.txt": [[str(big), "it's just great", 1], ["2", "nice day", 0], ["3", "what irony", 1]],
        "text/valid2.txt": [["4", "love delays", 0, 1], ["5", "plain", 1, 0]],
    }
    files = {name: "\n".join(map(repr, rows)).encode() for name, rows in lines.items()}
    folder = fill(
        tmp_path / "mine", files | {f"dataset_image/{n}.jpg": picture(n) for n in (big, 2, 3, 4, 5)}
    )
    assert get("sarcasm", folder=folder).select("image_id", "caption", "split").rows() == [
        (f"sarcasm/{big}.jpg", "it's just great", "train"),
        ("sarcasm/4.jpg", "love delays", "dev"),
    ]
    (folder / "text/train.txt").write_text("['../4', 'outside', 1]")
    with pytest.raises(WisecrackError, match=r"train.txt, line 1"):
        get("sarcasm", folder=folder)


def test_senticap_keeps_the_negative_captions(get):
    table = get("senticap", splits=ALL_SPLITS)
    assert pictures_by_split(table) == {"test": 4, "dev": 1, "train": 2}
    assert table["caption"].str.contains("dreary").all()


def test_senticap_refuses_a_name_that_leaves_the_folder(get, tmp_path):
    content = json.dumps({"images": [{"filename": "../a.jpg", "split": "test", "sentences": []}]})
    with pytest.raises(WisecrackError, match=r"images.0.filename"):
        get("senticap", folder=fill(tmp_path / "mine", {"senticap_dataset.json": content.encode()}))


def test_senticap_without_any_picture_says_where_they_go(server, get):
    with pytest.raises(WisecrackError, match="put COCO's val2014 pictures in"):
        get("senticap", pictures=f"{server.address}/moved")
    assert pictures_by_split(get("senticap")) == {"test": 4}


def test_the_real_senticap_has_503_pictures(server, get, shared, tmp_path):
    folder = shared / "data/senticap"
    content = draw_blocks(tmp_path / "any.jpg", 0).read_bytes()
    for entry in json.loads((folder / "senticap_dataset.json").read_bytes())["images"]:
        server.files[f"/val2014/{entry['filename']}"] = content
    table = get("senticap", folder=folder)
    assert pictures_by_split(table) == {"test": 503}
    assert table.height == 1491  # of 1,509: the rest repeat a caption of the same picture
    assert len(server.requests) == 503


def test_the_real_coco_file_from_a_folder_and_from_an_archive(server, shared):
    real = shared / "data/coco/captions_val2017.json"
    server.config["coco"]["file"] = real.name
    server.files[COCO_ARCHIVE] = zipped({f"annotations/{real.name}": real.read_bytes()})
    assert len(read_coco_documents(fetch_coco(Sources(**server.config)))) == 5000
    server.config["coco"]["folder"] = real.parent
    assert fetch_coco(Sources(**server.config)) == real


def test_an_archive_gives_one_file_wherever_its_paths_lead(server, tmp_path):
    server.files[COCO_ARCHIVE] = zipped({"../../stray": "x", "../../captions_train2014.json": "{}"})
    path = fetch_coco(Sources(**server.config))
    assert path.read_text() == "{}"
    assert {file.parent for file in tmp_path.rglob("*") if file.is_file()} == {tmp_path / "datasets/coco"}

    (path.parent / COCO_ARCHIVE[1:]).unlink()
    assert fetch_coco(Sources(**server.config)) == path
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("archive", "message"),
    [
        (zipped({"other.json": "{}"}), "holds no captions_train2014.json"),
        (zipped({"captions_train2014.json": " " * 2000}), "larger than 1,000 bytes"),
        (zipped({"captions_train2014.json": "{}"})[:50], "cannot unpack"),
    ],
    ids=["other", "large", "cut"],
)
def test_a_bad_archive_is_named(server, tmp_path, monkeypatch, archive, message):
    monkeypatch.setattr(dataset_files, "MOST_BYTES", 1000)
    server.config["coco"]["folder"] = fill(tmp_path / "mine", {COCO_ARCHIVE[1:]: archive})
    with pytest.raises(WisecrackError, match=message):
        fetch_coco(Sources(**server.config))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folder": "results/data"}, "outside results/"),
        ({"coco": {"folder": "."}}, "only read"),
        ({"coco": {"folder": "nowhere"}}, "no such folder"),
        ({"coco": {"archive": {"address": "coco.zip"}}}, "starts with http"),
        ({"oxford_hic": {"train_captions": 10}}, "at least train_pictures"),
        ({"oxford": {}}, "Extra inputs"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        Sources(**settings)


def test_settings_survive_json_and_import_nothing_heavy():
    assert Sources.model_validate_json(Sources().model_dump_json()) == Sources()
    code = "import sys, wisecrack.datasets.settings; print({'polars', 'numpy', 'httpx2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
