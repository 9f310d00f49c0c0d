import os
import re
import subprocess
import sys

import pytest

import slurm_cluster
from studies import Study, tiny_settings, write_inputs

TABLE = "results/table2.csv"
WITHOUT_ACCOUNTING = (
    *("--slurm-status-command", "squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
)
TOO_LITTLE_AT_FIRST = ("--set-resources", "coco_ngrams:mem_mb=20 * 100 ** (attempt - 1)")


def beside_slurm(folder, *command, **options):
    arguments = [sys.executable, slurm_cluster.__file__, folder, *command]
    return subprocess.run(arguments, capture_output=True, text=True, timeout=900, **options)


def test_the_test_cluster_does_not_start_beside_a_real_one(tmp_path):
    finished = beside_slurm(tmp_path, "true", env=os.environ | {"SLURM_CONF": str(tmp_path / "slurm.conf")})

    assert finished.returncode == 1
    assert "has a Slurm of its own (SLURM_CONF)" in finished.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.slurm
def test_slurm_makes_the_table_of_a_local_run(tmp_path, project, tiny):
    settings = tiny_settings(tiny) | write_inputs(tmp_path) | {"table2": ["trained_ce"], "shard_size": 3}
    local, remote = (Study(tmp_path / name, project).configure(**settings) for name in ("local", "remote"))

    finished = beside_slurm(
        tmp_path / "slurm",
        *(sys.executable, "-m", "wisecrack", "run", "--profile", "slurm", TABLE),
        *WITHOUT_ACCOUNTING,
        *TOO_LITTLE_AT_FIRST,
        cwd=remote.folder,
        env=os.environ | {"PYTHONPATH": str(project / "workflow_scripts")},
    )
    assert finished.returncode == 0, finished.stderr[-6000:]
    local.snakemake(TABLE)

    assert (remote.folder / TABLE).read_bytes() == (local.folder / TABLE).read_bytes()
    assert remote.table("captions/trained_ce").equals(local.table("captions/trained_ce"))
    jobs = (tmp_path / "slurm/jobs.txt").read_text()
    # references, images and coco_ngrams; then, with a GPU's threads, the adapter, two shards and the table.
    assert len(re.findall("JobState=COMPLETED", jobs)) == 7
    assert len(re.findall("ProcCnt=8", jobs)) == 4
    assert "exceeded memory limit" in (tmp_path / "slurm/slurmd.log").read_text()
    assert slurm_cluster.refusal() is None
    assert "Nothing to be done" in remote.snakemake(TABLE).stderr
