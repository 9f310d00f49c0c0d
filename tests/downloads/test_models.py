import hashlib
import io
import shutil
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from loopback_sources import QUOTA_PAGE, serve, zipped
from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job
from wisecrack.data.store import digest
from wisecrack.datasets import archives, drive
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint, stamp
from wisecrack.models.settings import ModelSettings
from wisecrack.models.steps import checkpoint
from wisecrack.sarcasm.cbart.steps import corpus

WEIGHTS = zipped({"archive/data.pkl": "weights"})  # as torch saves them
MODEL = {"config.json": b"{}", "vocab.json": b"{}", "pytorch_model.bin": WEIGHTS}
NESTED = {f"release/{folder}/{name}": c for folder in ("cbart", "cbart/step5") for name, c in MODEL.items()}


def tarred(files, mode="w:gz", links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def server():
    with serve() as server:
        yield server


@pytest.fixture
def job(tmp_path):
    return Job("step", {}, "", tmp_path / "cache", {}, {"table": str(tmp_path / "table.parquet")})


@pytest.fixture
def find(job):
    def find(source):
        checkpoint(job, ModelSettings(source=str(source)), None)
        return Checkpoint(*read_artifact(job.outputs["table"]).select("name", "revision", "path").row(0))

    return find


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content", [tarred(NESTED), tarred(NESTED, "w"), zipped(NESTED)], ids=["tar.gz", "tar", "zip"]
)
def test_an_archive_is_fetched_and_unpacked_once(server, find, save, job, monkeypatch, content):
    server.files["/model?v=1"] = content
    server.faults["/model?v=1"] = [lambda request: request.send_file(cut_at=100)]
    found = find(f"{server.address}/model?v=1")
    assert (found.name, found.folder().is_relative_to(job.cache)) == ("cbart", True)
    assert (found.folder() / "pytorch_model.bin").read_bytes() == WEIGHTS
    assert find(save("local.archive", content)).revision == found.revision
    assert find(shutil.copytree(found.path, job.cache.parent / "folder")).revision == found.revision

    monkeypatch.setattr(archives, "_unpack", lambda *_: pytest.fail("unpacked again"))
    assert find(f"{server.address}/model?v=1") == found
    assert len(server.requests) == 2


def test_a_flat_archive_names_its_model(find, save):
    assert find(save("comet.zip", zipped(MODEL))).name == "comet.zip"


def test_a_file_of_weights_stays_a_file(server, find, save):
    server.files["/yolo.pt"] = server.files["/12345"] = WEIGHTS
    sources = [f"{server.address}/yolo.pt", f"{server.address}/12345#yolo.pt", save("yolo.pt", WEIGHTS)]
    found = [find(source) for source in sources]
    assert {(each.name, each.file().read_bytes()) for each in found} == {("yolo.pt", WEIGHTS)}
    before = stamp(sources[-1])
    assert {each.revision for each in found} == {found[0].revision}
    assert find(save("yolo.pt", b"other")).revision != found[0].revision
    assert stamp(sources[-1]) != before
    with pytest.raises(WisecrackError, match="is a single file"):
        found[0].folder()


def test_pickled_weights_count_only_where_there_are_no_safetensors(find, save):
    folder = save("model/config.json", b"{}").parent
    revisions = {(save("model/pytorch_model.bin", c), find(folder).revision) for c in (b"1", b"22")}
    assert len(revisions) == 2
    save("model/model.safetensors", b"3")
    files = {"config.json": b"{}", "model.safetensors": b"3"}
    # Cached replies are found by this.
    assert find(folder).revision == digest({name: hashlib.sha256(c).hexdigest() for name, c in files.items()})
    with pytest.raises(WisecrackError, match="is a folder"):
        find(folder).file()


def test_unpacking_that_was_stopped_starts_again(find, save, job, monkeypatch):
    def killed(packed, unpacked, *_):
        unpacked.write(b"half")
        monkeypatch.setattr(shutil, "rmtree", lambda *_, **__: None)
        raise KeyboardInterrupt

    archive = save("model.tgz", tarred(NESTED))
    monkeypatch.setattr(tarfile, "copyfileobj", killed)
    with pytest.raises(KeyboardInterrupt):
        find(archive)
    monkeypatch.undo()
    assert (find(archive).folder() / "config.json").read_bytes() == b"{}"
    assert not list(job.cache.rglob(".draft"))


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (tarred(MODEL | {"../outside": b"x"}), "would land outside"),
        (zipped(MODEL | {"a/../../outside": b"x"}), "would land outside"),
        (tarred(MODEL | {"/outside": b"x"}), "would land outside"),
        (tarred(MODEL)[:-20], "cannot unpack"),
        (tarred(MODEL)[:-8] + bytes(8), "CRC check failed"),
        (zipped({"config.json": "{}"})[:-20], "neither a zip or tar"),
        (zipped(MODEL | {"big": bytes(20_000)}), "more than 10,000 bytes"),
        (WEIGHTS, "holds no config.json"),
        (zipped({"a/config.json": "{}", "b/config.json": "{}"}), "several models"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_archive_is_refused(find, save, tmp_path, monkeypatch, content, fault):
    monkeypatch.setattr(archives, "MOST_BYTES", 10_000)
    with pytest.raises(WisecrackError, match=fault):
        find(save("model.archive", content))
    assert not [*tmp_path.rglob("outside"), *tmp_path.rglob(".draft")]


def test_links_in_an_archive_are_left_out(find, save, tmp_path):
    found = find(save("model.tgz", tarred(MODEL | {"link/file": b"x"}, links=[("link", str(tmp_path))])))
    assert not (tmp_path / "file").exists()
    assert not (found.folder() / "link").is_symlink()


@pytest.mark.parametrize(("reply", "fault"), [(QUOTA_PAGE, "a web page"), (404, "404"), (b"text", "neither")])
def test_a_failed_download_says_where_the_file_may_be_put(server, find, reply, fault):
    server.faults["/model.zip"] = [reply] * 5
    with pytest.raises(WisecrackError, match=fault) as caught:
        find(f"{server.address}/model.zip")
    Path(str(caught.value).partition("save it as ")[2]).write_bytes(zipped(NESTED))
    assert find(f"{server.address}/model.zip").name == "cbart"


def test_a_drive_link_leads_to_its_file(monkeypatch):
    listed = [SimpleNamespace(id=name, path=f"data/{name}/train.txt") for name in ("news", "yelp")]
    monkeypatch.setattr("gdown.download_folder", lambda *_, **__: listed)
    links = ["file/d/yelp/view?usp=sharing", "uc?id=yelp#model.pt", "drive/folders/1#yelp/train.txt"]
    assert {drive.file_address(drive.DRIVE + link, "train.txt", 1) for link in links} == {
        drive.FILE.format(id="yelp")
    }


def test_a_corpus_is_a_file_or_an_address(server, job, save):
    server.files["/train.txt"] = text = b"one sentence a line\n"
    for source in (f"{server.address}/train.txt", str(save("mine.txt", text))):
        corpus(job, source)
        [(path, sha256)] = read_artifact(job.outputs["table"]).rows()
        assert (Path(path).read_bytes(), sha256) == (text, hashlib.sha256(text).hexdigest())
    with pytest.raises(WisecrackError, match="neither a file nor an address"):
        corpus(job, str(job.cache))
