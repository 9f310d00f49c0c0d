import os
import re
import subprocess
import sys

import polars as pl
import pytest

from studies import PROJECT, Study
from wisecrack.cli.arguments import for_snakemake
from wisecrack.errors import WisecrackError
from wisecrack.models.gpus import visible_gpus
from wisecrack.models.hosted.server import Server
from wisecrack.workflow.machines import Cluster, Machine, cluster_in
from wisecrack.workflow.resources import Load, Needs, needs

CLUSTER = Cluster(gpus_per_node=8, mb_per_gpu=80_000, model_threads=8, most_minutes=1440)
NO_GPUS = Cluster(gpus_per_node=0, mb_per_gpu=0, model_threads=16, most_minutes=1440)
FULL_13B = Load("training", 26_000, tunes_fully=True)
OWN_SERVER = Server(kind="vllm", url="http://localhost:8000/v1")
BATCH_SERVER = Server(url="http://localhost:8000/v1", batch=True)


@pytest.mark.parametrize(
    ("load", "site", "attempt", "expected"),
    [
        (FULL_13B, CLUSTER, 1, Needs(32, 4, 46_000, 864, 0)),
        (FULL_13B, CLUSTER, 2, Needs(64, 8, 93_000, 1440, 0)),
        (Load("training", 26_000), CLUSTER, 1, Needs(8, 1, 8000, 864, 0)),
        (Load("inference", 26_000), CLUSTER, 3, Needs(8, 1, 16_000, 648, 0)),
        (Load("inference", 1000), NO_GPUS, 1, Needs(16, 0, 16_000, 300, 0)),
        (Load("training", 1000, tunes_fully=True), NO_GPUS, 1, Needs(16, 0, 29_000, 1200, 0)),
        (Load("inference", servers=(OWN_SERVER,)), CLUSTER, 1, Needs(1, 0, 4000, 180, 1)),
        (Load("inference", servers=(BATCH_SERVER,)), CLUSTER, 1, Needs(1, 0, 4000, 1440, 0)),
        (Load("pictures"), CLUSTER, 1, Needs(4, 0, 4000, 60, 0)),
    ],
)
def test_a_job_asks_for_what_its_model_needs(load, site, attempt, expected):
    assert needs(load, site, attempt) == expected


@pytest.mark.parametrize(
    ("gpus", "inference", "training"), [(0, (12, 0), (12, 0)), (1, (12, 1), (12, 1)), (4, (3, 1), (12, 4))]
)
def test_one_machine_is_shared_out_by_its_gpus(gpus, inference, training):
    asked = [needs(Load(work, 1000), Machine(12, gpus), 1) for work in ("inference", "training")]

    assert [(each.threads, each.gpu) for each in asked] == [inference, training]


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"gpus_per_node": 4}, "must give gpus_per_node, mb_per_gpu, model_threads, most_minutes"),
        (vars(CLUSTER) | {"mb_per_gpu": "80G"}, "mb_per_gpu must be a whole number"),
        (vars(CLUSTER) | {"model_threads": 0}, "model_threads must be a whole number from 1 up"),
    ],
)
def test_a_profile_with_unusable_facts_is_refused(facts, message):
    with pytest.raises(WisecrackError, match=message):
        cluster_in(facts)


@pytest.mark.parametrize(
    ("variables", "gpus"),
    [
        ({}, ["GPU-aa", "GPU-bb"]),
        ({"CUDA_VISIBLE_DEVICES": "3, 1"}, ["3", "1"]),
        ({"CUDA_VISIBLE_DEVICES": "0,-1,2"}, ["0"]),
        ({"CUDA_VISIBLE_DEVICES": ""}, []),
        ({"SLURM_JOB_ID": "7"}, []),
        ({"SLURM_JOB_ID": "7", "CUDA_VISIBLE_DEVICES": "2"}, ["2"]),
    ],
)
def test_gpus_are_those_that_were_granted(tmp_path, monkeypatch, variables, gpus):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-aa; echo GPU-bb\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("CUDA_VISIBLE_DEVICES", "SLURM_JOB_ID"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    assert visible_gpus() == gpus


def test_jobs_side_by_side_get_different_gpus_and_a_killed_one_frees_its_own(tmp_path):
    job = (
        "import os, sys, pathlib; from wisecrack.models.gpus import own_gpus\n"
        "with own_gpus(int(sys.argv[1]), pathlib.Path()):\n"
        "    print(os.environ['CUDA_VISIBLE_DEVICES'], flush=True); sys.stdin.read()"
    )

    def start(count):
        environment = os.environ | {"CUDA_VISIBLE_DEVICES": "5,6,7"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", job, count], cwd=tmp_path, env=environment, **pipes)

    with start("1") as first:
        assert first.stdout.readline() == b"5\n"
        with start("2") as second:
            assert second.stdout.readline() == b"6,7\n"
            with start("1") as third:
                first.kill()
                assert third.stdout.readline() == b"5\n"


def requests(printed):
    """What the first job of each rule asks for, in a dry run."""
    jobs = re.findall(r"^(?:local)?rule (\w+):.*?resources: (.*?)$", printed.stdout, re.MULTILINE | re.DOTALL)
    return {rule: dict(re.findall(r"(\w+)=(\d+)", asked)) for rule, asked in reversed(jobs)}


def test_rules_ask_by_the_downloaded_model_and_the_profile(hosted, project, tmp_path):
    study = hosted(tmp_path, training={"tune": "full"}, table2=["simple", "trained_ce"])
    with (tmp_path / "model.safetensors").open("wb") as sparse:
        sparse.truncate(26 * 10**9)
    (tmp_path / "results/checkpoints").mkdir(parents=True)
    pl.DataFrame({"path": [str(tmp_path)]}).write_parquet(tmp_path / "results/checkpoints/smolvlm.parquet")
    study.environment["CUDA_VISIBLE_DEVICES"] = "0,1"

    on_slurm = requests(study.snakemake("-n", "--profile", project / "profiles/slurm", "results/table2.csv"))
    here = requests(
        study.snakemake("-n", "results/captions/simple.parquet", "results/models/captions_ce/loss.parquet")
    )

    assert {"gpu": "4", "mem_mb": "46000", "cpus_per_task": "32"}.items() <= on_slurm["adapter"].items()
    assert on_slurm["references"]["mem_mb"] == "2000"
    assert (here["adapter"]["gpu"], here["adapter"]["hosted_jobs"]) == ("2", "0")
    assert (here["direct_captions"]["gpu"], here["direct_captions"]["hosted_jobs"]) == ("0", "1")


def test_the_packaged_profile_is_found_unless_the_user_has_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours = ["--profile", str(PROJECT / "profiles/slurm")]

    assert for_snakemake(["--profile", "slurm", "slurm"]) == [*ours, "slurm"]
    assert for_snakemake(["--profile=profiles/slurm"]) == ours
    (tmp_path / "slurm").mkdir()
    (tmp_path / "slurm/config.yaml").write_text("jobs: 1")
    assert for_snakemake(["--profile", "slurm"]) == ["--profile", "slurm"]


def test_the_linter_finds_nothing(tmp_path):
    assert "good condition" in Study(tmp_path).snakemake("--lint").stderr
