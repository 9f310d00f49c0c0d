"""The command with a server on loopback: stopped, damaged, run twice, and on an old terminal."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import polars as pl
import psutil
import pytest
import yaml

from drawing import draw_blocks
from loopback_server import LoopbackServer
from studies import PROJECT

pytestmark = pytest.mark.slow

WISECRACK = [sys.executable, "-m", "wisecrack"]
CAPTION = [*WISECRACK, "caption", "--method", "simple", "--config", "config.yaml"]
TARGET = "results/descriptions.parquet"
IN_FLIGHT = 2


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with LoopbackServer() as server:
        model = {"source": "joker", "server": {"url": server.url, "concurrency": IN_FLIGHT}}
        config = {"models": {"joker": model}, "teacher": "joker", "screen": {"by": "none"}, "cache": "cache"}
        pictures = {"images": "photos", "captions": None, "splits": {"train": 0, "dev": 0}}
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(config | pictures | {"candidates": 2}))
        draw_blocks(tmp_path / "photos/0.png", 0)
        yield server


def run(*command, **variables):
    finished = subprocess.run(command, env=os.environ | variables, capture_output=True, encoding="latin-1")
    assert finished.returncode == 0, finished.stderr
    return finished


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("command", "stop"),
    [
        ([*CAPTION, "photos"], lambda pid: os.kill(pid, signal.SIGKILL)),
        ([*CAPTION, "photos"], lambda pid: os.killpg(pid, signal.SIGTERM)),
        ([*WISECRACK, "run", TARGET], lambda pid: os.kill(pid, signal.SIGTERM)),
        (
            [sys.executable, "-m", "snakemake", "-s", PROJECT / "Snakefile", TARGET],
            lambda pid: os.kill(pid, signal.SIGKILL),
        ),
    ],
    ids=["caption killed", "caption's group ended", "run ended", "snakemake killed"],
)
def test_a_stopped_run_asks_no_more_and_a_rerun_waits_for_its_answers(server, tmp_path, command, stop):
    for seed in range(1, 6):
        draw_blocks(tmp_path / f"photos/{seed}.png", seed)
    server.delay = 8  # longer than a rerun takes to start

    with subprocess.Popen(command, start_new_session=True) as first:
        while server.in_flight < IN_FLIGHT:
            assert first.poll() is None
            time.sleep(0.01)
        family = psutil.Process(first.pid).children(recursive=True)
        stop(first.pid)
    server.delay, beside_an_orphan = 0, []
    server.faults = lambda call: beside_an_orphan.append(any(map(is_running, family)))
    run(*command)

    assert beside_an_orphan
    assert not any(beside_an_orphan)
    assert len(server.calls) == len({call.digest for call in server.calls})


def test_damage_in_the_work_folder_is_remade_and_costs_nothing(server, tmp_path):
    def delivered():
        run(*CAPTION, "photos", "--out", "out")
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def work_file(name):
        return next(tmp_path.glob(f"cache/v1/runs/*/*/results/{name}"))

    good, asked = delivered(), len(server.calls)
    written = work_file("screened.parquet").stat().st_mtime_ns
    assert delivered() == good
    assert work_file("screened.parquet").stat().st_mtime_ns == written

    for name in ("captioned/captions.csv", "captioned/gallery.html", "captioned/captions.parquet"):
        os.truncate(work_file(name), work_file(name).stat().st_size // 2)
        assert delivered() == good
    assert len(server.calls) == asked


def test_two_folders_at_once_each_keep_their_captions(tmp_path):
    draw_blocks(tmp_path / "others/1.png", 1)

    with subprocess.Popen([*CAPTION, "photos"]) as first:
        run(*CAPTION, "others")

    assert first.returncode == 0
    tables = tmp_path.glob("wisecrack-captions*/captions.parquet")
    assert sorted(pl.read_parquet(table)["image_id"].item() for table in tables) == ["0.png", "1.png"]


def test_an_emoji_is_escaped_on_a_terminal_that_lacks_it(server):
    server.says = lambda prompt, luck: "The cow is late again. \N{COW}"

    captioned = run(*CAPTION, "photos", PYTHONIOENCODING="latin-1")
    shown = run(*WISECRACK, "show", "wisecrack-captions/captions.csv", PYTHONIOENCODING="latin-1")

    assert captioned.stdout == "0.png: The cow is late again. \\U0001f404\n"
    assert "\\U0001f404" in shown.stdout


def test_the_closing_summary_prints_on_such_a_terminal():
    program = """
from pathlib import Path
import polars as pl
from wisecrack.workflow.summary import Summary

summary = Summary(Path("cache"))
Path("results").mkdir()
scores = "self_cider mbleu div1 grounding siglip_score mean_words n_failed n_images".split()
pl.DataFrame({"method": "\\N{COW}"} | dict.fromkeys(scores, 1.0)).write_parquet("results/table2.parquet")
summary.print_success()
"""
    assert "\\U0001f404" in run(sys.executable, "-c", program, PYTHONIOENCODING="latin-1").stdout


def test_dotted_keys_and_a_target_after_them_work(tmp_path):
    run(*WISECRACK, "run", "--config", "splits.train=0", "training.epochs=2", "results/images.parquet")

    assert pl.read_parquet(tmp_path / "results/images.parquet")["split"].to_list() == ["test"]


@pytest.mark.parametrize(
    ("target", "advice"),
    [
        ("result/tabel2.csv", "did you mean results/table2.csv?"),
        ("results/captions/ircot_bl.parquet", "did you mean results/captions/ircot"),
        ("galery", "did you mean gallery?"),
        ("xyzzy", "--list-target-rules"),
    ],
)
def test_a_wrong_target_gets_the_nearest(target, advice):
    refused = subprocess.run([*WISECRACK, "run", target], capture_output=True, text=True)

    assert refused.returncode == 1
    assert refused.stderr.splitlines()[-1].startswith(f"Error: no rule makes {target}; {advice}")
