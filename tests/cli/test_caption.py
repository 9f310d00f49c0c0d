import csv
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import polars as pl
import psutil
import pytest
import yaml

from drawing import draw_blocks
from wisecrack.cli.delivery import deliver, output_folder
from wisecrack.errors import WisecrackError


@pytest.fixture
def caption(tmp_path, tiny, tiny_judges):
    config = tmp_path / "tiny.yaml"
    source = os.path.relpath(tiny["smolvlm"], tmp_path)
    config.write_text(
        yaml.safe_dump(
            {
                "models": tiny_judges | {"smolvlm": {"source": source}},
                "preset": "quick",
                "candidates": 3,
                "cache": "cache",
            }
        )
    )

    def run(*arguments, by=subprocess.run):
        command = [sys.executable, "-m", "wisecrack", "caption", *arguments, "--config", config]
        return by(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    return run


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def test_the_messy_folder(caption, shared, tmp_path):
    folder = tmp_path / "my {photos} $HOME"
    made = subprocess.check_output([sys.executable, shared / "tools/make_messy_folder.py", folder], text=True)
    expected = dict(line.split("\t") for line in made.splitlines() if not line.endswith("ignored"))
    before = listing(folder)

    result = caption(folder, "--out", "out")

    assert result.returncode == 0, result.stderr
    rows = pl.read_parquet(tmp_path / "out/captions.parquet").to_dicts()
    assert {row["image_id"] for row in rows} == expected.keys()
    for row in rows:
        if expected[row["image_id"]].startswith("ok"):
            assert f"{row['image_id']}: {row['caption']}\n" in result.stdout
        else:
            assert expected[row["image_id"]].removeprefix("a failed row: ") in row["reason"]
            assert f"Failed: {row['image_id']}: {row['reason']}\n" in result.stderr
    with (tmp_path / "out/captions.csv").open(encoding="utf-8-sig") as file:
        assert "'=1+1.png" in [row["image_id"] for row in csv.DictReader(file)]
    assert str(tmp_path) not in (tmp_path / "out/gallery.html").read_text()
    assert listing(folder) == before


@pytest.mark.slow
def test_one_picture_then_again_for_free_then_corrected(caption, tmp_path):
    draw_blocks(tmp_path / "photos/one.png", 1)
    out = tmp_path / "wisecrack-captions"

    first = caption("photos/one.png")
    replies = listing(tmp_path / "cache/v1/replies")

    assert first.stdout.startswith("one.png: "), first.stderr
    assert "Warning" not in first.stderr
    assert caption("photos/one.png").stdout == first.stdout
    assert listing(tmp_path / "cache/v1/replies") == replies
    assert sorted(path.name for path in out.iterdir()) == ["captions.csv", "captions.parquet", "gallery.html"]

    (tmp_path / "fixes.csv").write_text("image,incongruity\none.png,a cow\n")
    (out / "captions.csv").write_text("my own edits")
    caption("photos/one.png", "--corrections", "fixes.csv")

    assert pl.read_parquet(out / "captions.parquet")["incongruity"].item() == "a cow"
    assert (out / "captions-kept-1.csv").read_text() == "my own edits"


@pytest.mark.slow
def test_all_jobs_share_one_import_of_torch_and_write_what_they_do_apart(caption, tmp_path, monkeypatch):
    def captions_and_imports():
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        finished = caption("photos", "--method", "quip")
        return finished.stdout, len(re.findall(r"\| +torch$", finished.stderr, re.MULTILINE))

    draw_blocks(tmp_path / "photos/one.png", 1)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    together, once = captions_and_imports()
    (deep := tmp_path / ("too deep for a socket" * 5)).mkdir()
    monkeypatch.setenv("TMPDIR", str(deep))
    apart, often = captions_and_imports()

    assert together == apart != ""
    assert once == 1 < often


@pytest.mark.slow
@pytest.mark.parametrize("stopped", ["worker", "command", "by Ctrl-C"])
def test_a_stop_in_the_workers_job_leaves_nothing_waiting(caption, tmp_path, stopped):
    draw_blocks(tmp_path / "photos/one.png", 1)
    own_group = partial(
        psutil.Popen, process_group=0, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )

    with caption("photos", by=own_group) as command:
        while not (workers := [each for each in command.children() if is_loading_a_model(each)]):
            assert command.poll() is None, command.stderr.read()
            time.sleep(0.05)
        if stopped == "by Ctrl-C":
            os.killpg(command.pid, signal.SIGINT)
        else:
            (workers[0] if stopped == "worker" else command).kill()
        _, printed = command.communicate(timeout=120)  # until all that hold its pipes have ended

    assert ("out of memory" in printed) == (stopped == "worker")
    assert '  File "' not in printed
    assert caption("photos").stdout.startswith("one.png: ")


def is_loading_a_model(process):
    with suppress(psutil.Error):
        return any("libtorch" in each.path for each in process.memory_maps())


@pytest.mark.parametrize(
    ("name", "cause"),
    [("notes.txt", "no pictures in photos"), ("bad.jpg", "no usable picture among 1 file(s)")],
)
def test_a_folder_with_no_picture_gets_one_line(caption, tmp_path, name, cause):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / name).write_text("hello")

    result = caption("photos")

    assert result.returncode == 1
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert not (tmp_path / "wisecrack-captions").exists()


@pytest.mark.parametrize("given", [".", "..", "a.png"])
def test_the_default_output_is_never_among_the_pictures(tmp_path, monkeypatch, given):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(draw_blocks(tmp_path / "photos/trip/a.png", 1).parent)

    assert output_folder([Path(given)], None) == tmp_path / "home/wisecrack-captions"


@pytest.mark.parametrize(
    ("given", "out", "cause"),
    [
        ("photos", "photos/out", "inside the picture folder"),
        ("photos/a.png", "photos", "inside the picture folder"),
        ("photos/a.png", "photos/a.png/out", "cannot write to"),
    ],
)
def test_an_unfit_output_folder_is_refused(tmp_path, given, out, cause):
    draw_blocks(tmp_path / "photos/a.png", 1)

    with pytest.raises(WisecrackError, match=cause):
        output_folder([tmp_path / given], tmp_path / out)


def test_delivery_replaces_our_own_file_and_keeps_anothers(tmp_path):
    source, target = tmp_path / "made.csv", tmp_path / "out/captions.csv"
    target.parent.mkdir()
    target.write_text("the user's")
    for text in ("first", "second"):
        source.write_text(text)
        deliver(source, target, tmp_path / "cache")

    found = {path.name: path.read_text() for path in target.parent.iterdir()}
    assert found == {"captions.csv": "second", "captions-kept-1.csv": "the user's"}


@pytest.mark.slow
def test_what_the_screen_holds_back_reaches_no_file(caption, tmp_path):
    from tiny_judges import make_screen

    config = yaml.safe_load((tmp_path / "tiny.yaml").read_text())
    config["models"]["e5"]["source"] = str(make_screen(tmp_path / "strict", toxic=True))
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(config))

    result = caption(draw_blocks(tmp_path / "photos/one.png", 1))

    assert (result.returncode, result.stdout) == (1, "")
    assert "Failed: one.png: screen: every candidate" in result.stderr
    row = pl.read_parquet(tmp_path / "wisecrack-captions/captions.parquet").row(0, named=True)
    assert (row["caption"], row["resolution"], row["description"]) == (None, None, None)
