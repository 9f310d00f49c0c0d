import json
import shutil
import subprocess
import sys

import pytest
import torch
from PIL import Image

import tiny_judges
from wisecrack.data.store import file_digest
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint, find_checkpoint
from wisecrack.models.interface import Picture
from wisecrack.sarcasm.tags import Tag, Tagger, merged

# Stops the process before it can reach the network or start an installer.
WATCHED = """
import json, os, pathlib, sys

def watch(event, arguments):
    is_installing = event == "subprocess.Popen" and "install" in str(arguments[1])
    if is_installing or event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print(event, arguments, file=sys.stderr, flush=True)
        os._exit(3)

sys.addaudithook(watch)
import PIL.Image, torch
from wisecrack.data.store import file_digest
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Picture
from wisecrack.sarcasm.tags import Tagger

torch.set_num_threads(9)
before = PIL.Image.open, torch.save, torch.get_num_threads()
picture = pathlib.Path(sys.argv[2])
tagger = Tagger(Checkpoint("model", "1", sys.argv[1]), pathlib.Path("cache"))
(tags,) = tagger.tags([Picture(file_digest(picture), picture)])
assert before == (PIL.Image.open, torch.save, torch.get_num_threads())
print(json.dumps([tag.name for tag in tags]))
"""


@pytest.fixture(scope="module")
def detr(tmp_path_factory):
    return tiny_judges.make_detr(tmp_path_factory.mktemp("detr"))


@pytest.fixture(scope="module")
def yolo(tmp_path_factory):
    return tiny_judges.make_yolo(tmp_path_factory.mktemp("yolo"))


def tagger_of(source, cache, precision="float32"):
    if str(source).endswith(".pt"):
        return Tagger(find_checkpoint(str(source), None, cache), cache)
    return Tagger(find_checkpoint(str(source), None, cache), cache, precision)


def watched_names(source, picture, folder, monkeypatch):
    """From a fresh process that works in `folder`, and has it as its home."""
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("YOLO_OFFLINE", "0")
    return json.loads(
        subprocess.check_output([sys.executable, "-c", WATCHED, source, picture.path], cwd=folder)
    )


def test_objects_are_merged_by_class_and_the_surest_comes_first():
    objects = [("person", 0.91), ("kite", 0.95), ("person", 0.99), ("bus", 0.95)]
    assert merged(objects) == [Tag("person", 2, 0.99), Tag("bus", 1, 0.95), Tag("kite", 1, 0.95)]
    assert merged([]) == []


@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_detr_counts_what_it_is_sure_of_in_each_picture(detr, precision, pictures, tmp_path):
    found = tagger_of(detr, tmp_path, precision).tags(pictures[:2])
    assert found == [[Tag("boat", 3, pytest.approx(0.95, abs=0.01))]] * 2


@pytest.mark.parametrize(("sees", "confidence"), [("boat", 0.85), ("N/A", 0.99)])
def test_finding_nothing_is_a_result_and_is_stored(sees, confidence, pictures, tmp_path):
    blind = tiny_judges.make_detr(tmp_path / "blind", sees, confidence)
    checkpoint = find_checkpoint(str(blind), None, tmp_path)
    assert Tagger(checkpoint, tmp_path).tags(pictures[:1]) == [[]]
    shutil.rmtree(blind)
    assert Tagger(checkpoint, tmp_path).tags(pictures[:1]) == [[]]


@pytest.mark.parametrize("model", ["detr", "yolo"])
def test_a_picture_may_be_a_thin_strip(model, request, tmp_path):
    paths = [tmp_path / "wide.png", tmp_path / "tall.png"]
    for path, size in zip(paths, [(4000, 1), (3, 4000)], strict=True):
        Image.new("RGB", size, "red").save(path)
    tagger = tagger_of(request.getfixturevalue(model), tmp_path)
    assert len(tagger.tags([Picture(file_digest(path), path) for path in paths])) == 2


def test_a_model_of_another_kind_is_refused(pictures, tmp_path):
    with pytest.raises(WisecrackError, match="other is not an object detector"):
        tagger_of(tiny_judges.make_bert(tmp_path / "other"), tmp_path).tags(pictures)
    with pytest.raises(WisecrackError, match="is not an object detector: its task is classify"):
        tagger_of(tiny_judges.make_yolo(tmp_path, task="classify"), tmp_path).tags(pictures)


def test_yolo_runs_the_very_file_that_it_is_given(yolo, pictures, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(yolo, "yolov5s.pt")
    (tmp_path / "yolov5su.pt").write_text("what ultralytics would load in its place")
    ((boat, hat),) = Tagger(Checkpoint("yolov5s.pt", "1", "yolov5s.pt"), tmp_path).tags(pictures[:1])
    assert (boat.name, hat.name) == ("boat", "hat")
    assert (boat.confidence, hat.confidence) == pytest.approx((0.88, 0.5), abs=0.01)
    assert boat.count > 1


def test_a_missing_weights_file_is_not_downloaded(pictures, tmp_path):
    with pytest.raises(WisecrackError, match=r"yolov5su\.pt is gone"):
        Tagger(Checkpoint("yolov5su.pt", "1", str(tmp_path / "yolov5su.pt")), tmp_path).tags(pictures)


def test_a_file_that_holds_no_model_is_refused_and_runs_no_code(pictures, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return (tmp_path / "made").mkdir, ()

    torch.save({"model": MakesAFolder()}, tmp_path / "code.pt")
    torch.save(torch.zeros(3), tmp_path / "tensor.pt")
    (tmp_path / "empty.pt").touch()
    (tmp_path / "page.pt").write_text("<html>Not found</html>")
    for name in ("code", "tensor", "empty", "page"):
        with pytest.raises(WisecrackError, match=rf"^{name}.pt is not an ultralytics model [^\n/]+$"):
            tagger_of(tmp_path / f"{name}.pt", tmp_path).tags(pictures)
    assert not (tmp_path / "made").exists()


def test_without_the_extra_the_error_names_it(yolo, pictures, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ultralytics", None)
    with pytest.raises(WisecrackError, match=r"extra \[yolo\]"):
        tagger_of(yolo, tmp_path).tags(pictures)


def test_an_ultralytics_that_is_already_unsafe_is_refused(yolo, pictures, tmp_path, monkeypatch):
    monkeypatch.setattr("ultralytics.utils.SAFE_LOAD", False)
    with pytest.raises(WisecrackError, match="ultralytics was imported before"):
        tagger_of(yolo, tmp_path).tags(pictures)


@pytest.mark.slow
def test_yolo_stays_offline_and_leaves_nothing_changed(yolo, pictures, tmp_path, monkeypatch):
    assert watched_names(yolo, pictures[0], tmp_path, monkeypatch) == ["boat", "hat"]
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


@pytest.mark.slow
def test_the_default_model_sees_a_cat_without_fetching_its_backbone(tmp_path, monkeypatch):
    from skimage.data import chelsea

    Image.fromarray(chelsea()).save(tmp_path / "cat.png")
    picture = Picture(file_digest(tmp_path / "cat.png"), tmp_path / "cat.png")
    folder = find_checkpoint("facebook/detr-resnet-50", None, tmp_path).path
    assert watched_names(folder, picture, tmp_path, monkeypatch)[0] == "cat"
