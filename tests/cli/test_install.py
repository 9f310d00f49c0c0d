import shutil
import site
import subprocess
import sys
import sysconfig
import venv

import polars as pl
import pytest
from click.testing import CliRunner

from studies import PROJECT, Study, tiny_settings, write_inputs
from wisecrack.cli.main import main
from wisecrack.workflow.layers import load_settings, read_config


def test_init_writes_the_defaults_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = tmp_path / "config.yaml"

    assert CliRunner().invoke(main, ["init"]).exit_code == 0
    assert load_settings(read_config(config)) == load_settings()

    config.write_text("seed: 7")
    assert CliRunner().invoke(main, ["init"]).exit_code == 1
    assert config.read_text() == "seed: 7"


def install(requirement, folder):
    """Install into a new environment that borrows this one's dependencies, but not its wisecrack."""
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, requirement], check=True)
    packages = sysconfig.get_path("purelib", vars={"base": folder})
    (folder / packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return folder / "bin/wisecrack"


def run_in(folder, *command):
    finished = subprocess.run(
        command,
        cwd=folder,
        env={"PATH": "/usr/bin:/bin", "HOME": str(folder)},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr[-4000:]
    assert str(PROJECT / "Snakefile") not in finished.stdout + finished.stderr
    return finished


@pytest.mark.slow
def test_a_wheel_runs_the_workflow_outside_the_checkout(tmp_path, tiny):
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", tmp_path / "dist", PROJECT],
        check=True,
        capture_output=True,
    )
    wisecrack = install(next(tmp_path.glob("dist/*.whl")), tmp_path / "environment")
    coco = write_inputs(tmp_path / "inputs")["coco_captions"]
    study = Study(tmp_path / "elsewhere").configure(**tiny_settings(tiny), coco_captions=coco)

    run_in(study.folder, wisecrack, "run", "--cores", "8", "results/table2.csv", "results/gallery.html")

    table = pl.read_csv(study.folder / "results/table2.csv")
    assert table["n_images"].to_list() == [12] * 9
    assert table["paper_label"][0] == "Reference (model-written)"


@pytest.mark.slow
@pytest.mark.skipif(not (PROJECT / ".git").exists() or not shutil.which("git"), reason="needs a git checkout")
def test_an_install_from_git_carries_the_workflow(tmp_path):
    wisecrack = install(f"git+{PROJECT.as_uri()}", tmp_path / "environment")

    run_in(tmp_path, wisecrack, "init")
    run_in(tmp_path, wisecrack, "run", "results/captions/reference.parquet")

    assert Study(tmp_path).table("captions/reference").height == 12
