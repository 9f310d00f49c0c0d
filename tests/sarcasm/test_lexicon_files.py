import json
import os
import pickle
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

from loopback_sources import serve, zipped
from tiny_lexicons import make_lexicons, packages, write_packages
from wisecrack.cli.lexicons import lexicons
from wisecrack.data.job import Job
from wisecrack.datasets import transfer
from wisecrack.errors import WisecrackError
from wisecrack.sarcasm import lexicon_sources, lexicon_steps
from wisecrack.sarcasm.lexicon_files import fill, revision_of, table_path
from wisecrack.sarcasm.lexicon_tables import PICKLED_TAGGER, TAGGER, VADER


@pytest.fixture(scope="module")
def revision(tmp_path_factory):
    return revision_of(make_lexicons(tmp_path_factory.mktemp("whole")))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "lexicons"


@pytest.fixture
def server(monkeypatch):
    with serve() as server:
        for package, files in packages().items():
            members = {f"{Path(package).name}/{name}": text for name, text in files.items()}
            server.files[f"/{package}.zip"] = zipped(members)
        monkeypatch.setattr(lexicon_sources, "ADDRESS", server.address)
        monkeypatch.setattr(transfer, "FIRST_PAUSE", 0.001)
        yield server


@pytest.fixture
def download(server, folder, tmp_path):
    def download():
        table = tmp_path / "lexicons.parquet"
        lexicon_steps.lexicons(
            Job("lexicons", {}, "code", tmp_path / "cache", {}, {"table": str(table)}), folder
        )
        return pl.read_parquet(table).to_dicts()

    return download


@pytest.fixture
def prefix(tmp_path):
    """As conda-forge lays it out: the tagger is a pickle, and the group may write."""
    root = write_packages(tmp_path / "prefix" / "lib" / "nltk_data")
    weights, known, classes = (json.loads(text) for text in packages()[TAGGER].values())
    shutil.rmtree(root / TAGGER)
    (root / PICKLED_TAGGER).mkdir()
    pickled = pickle.dumps((weights, known, set(classes)), protocol=2)
    (root / PICKLED_TAGGER / "averaged_perceptron_tagger.pickle").write_bytes(pickled)
    for path in root.rglob("*"):
        path.chmod(path.stat().st_mode | 0o020)
    return tmp_path / "prefix"


@pytest.fixture
def installer(tmp_path, monkeypatch):
    """Puts a script on an otherwise empty PATH under the name mamba."""
    (tmp_path / "bin").mkdir()
    tools = os.environ["PATH"]
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("CONDA_PKGS_DIRS", raising=False)

    def install(script):
        (tmp_path / "bin" / "mamba").write_text(f"#!/bin/sh\nPATH='{tools}'\n{script}\n")
        (tmp_path / "bin" / "mamba").chmod(0o755)

    return install


def command(*arguments):
    return CliRunner().invoke(lexicons, [str(argument) for argument in arguments], catch_exceptions=False)


def test_the_step_downloads_once(download, server, folder, revision):
    assert download() == download() == [{"path": str(folder), "revision": revision}]
    assert len(server.requests) == len(server.files)


@pytest.mark.parametrize("fault", [404, b"PK, but no archive"])
def test_a_failed_download_names_the_command_and_can_be_run_again(download, server, folder, revision, fault):
    server.faults[f"/{VADER}.zip"] = [fault]
    with pytest.raises(WisecrackError, match=f"`wisecrack lexicons --folder {folder}`"):
        download()
    assert revision_of(folder) is None
    assert download()[0]["revision"] == revision


def test_damage_and_the_remains_of_a_killed_run_are_mended_and_other_files_stay(folder, revision):
    make_lexicons(folder)
    table_path(folder, "tagger").write_text("[{")
    (folder / ".wisecrack-scratch" / "corpora").mkdir(parents=True)
    (folder / "notes.txt").write_text("mine")
    assert revision_of(folder) is None
    assert fill(folder, write_packages) == revision
    assert not (folder / ".wisecrack-scratch").exists()
    assert (folder / "notes.txt").read_text() == "mine"


def test_runs_at_once_fetch_once(folder, revision):
    fetches, start = [], threading.Barrier(3)

    def fetch(scratch):
        fetches.append(scratch)
        return write_packages(scratch)

    def run(_):
        start.wait()
        return fill(folder, fetch)

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(run, range(3))) == {revision}
    assert len(fetches) == 1


def test_a_conda_prefix_gives_the_same_data_as_the_download(prefix, folder, revision):
    command("--folder", folder, "--from", prefix)
    assert revision_of(folder) == revision


def test_the_pickled_tagger_may_hold_only_data(prefix, folder):
    next(prefix.rglob("*.pickle")).write_bytes(pickle.dumps(Path("a path")))
    with pytest.raises(WisecrackError, match="the tagger asks for pathlib"):
        command("--folder", folder, "--from", prefix)


def test_a_folder_without_the_packages_is_refused(tmp_path, folder):
    with pytest.raises(WisecrackError, match="has no corpora/sentiwordnet"):
        command("--folder", folder, "--from", tmp_path)


def test_the_command_installs_once_and_cleans_up(installer, prefix, folder, revision):
    installer(f'while [ "$1" != --prefix ]; do shift; done; cp -R "{prefix}" "$2"; mkdir "$CONDA_PKGS_DIRS"')
    command("--folder", folder)
    assert revision_of(folder) == revision
    assert not any(path.is_dir() for path in folder.iterdir())
    installer("exit 1")
    assert command("--folder", folder).exit_code == 0


def test_the_command_says_when_the_installer_is_missing_or_fails(installer, folder):
    with pytest.raises(WisecrackError, match="micromamba, mamba or conda must be on the PATH"):
        command("--folder", folder)
    installer("exit 1")
    with pytest.raises(WisecrackError, match="mamba could not install nltk_data"):
        command("--folder", folder)
