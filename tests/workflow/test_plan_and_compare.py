"""One study with a server on loopback: planned, run, changed, planned again, and compared with itself."""

import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import polars as pl
import pytest
from click.testing import CliRunner
from tokenizers import Tokenizer

from loopback_server import LoopbackServer
from studies import Study
from wisecrack.cli.main import main

TARGET = "results/table2.tex"
METHODS = ["simple", "ircot_lb"]


def plan(study, *arguments):
    command = [sys.executable, "-m", "wisecrack", "plan", *arguments]
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    finished = subprocess.run(command, cwd=study.folder, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def jobs_in(screen):
    """Each rule's number of jobs, in a forecast or in Snakemake's own count."""
    found = re.findall(r"^([a-z]\w+) +(\d+)\b", screen, re.MULTILINE)
    return {rule: int(jobs) for rule, jobs in found if rule != "total"}


def line_of(screen, start):
    return next(line for line in screen.splitlines() if line.startswith(start))


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)])


@pytest.fixture(scope="module")
def runs(tmp_path_factory, tiny, inputs):
    tokenizer = Tokenizer.from_file(str(tiny["smolvlm"] / "tokenizer.json"))
    vocabulary = {token: tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())}
    with LoopbackServer(vocabulary=vocabulary) as server:
        connection = {"url": server.url, "price": {"input": 2, "output": 10}}
        model = {"source": "joker-1", "server": connection, "tokenizer": str(tiny["smolvlm"])}
        study = Study(tmp_path_factory.mktemp("planned")).configure(
            **inputs,
            models={"joker": model, "siglip": {"source": str(tiny["siglip"])}},
            teacher="joker",
            resolver="joker",
            candidates=4,
            penalty={"min_pictures": 2},
            table2=METHODS,
        )
        made = SimpleNamespace(study=study, first_plan=plan(study, TARGET))
        made.planning_did = [*server.calls, *study.folder.glob("results/**/*.parquet")]
        made.first_run = study.snakemake(TARGET)
        made.before = shutil.copytree(study.folder / "results", study.folder / "before")
        made.second_plan = plan(study.configure(beta=0.5), TARGET)
        made.second_run = study.snakemake(TARGET)
        return made


def test_a_plan_runs_nothing_and_lists_the_jobs_that_then_run(runs):
    assert runs.planning_did == []
    assert jobs_in(runs.first_plan) == jobs_in(runs.first_run.stderr)
    assert jobs_in(runs.second_plan) == jobs_in(runs.second_run.stderr)
    assert len(runs.first_plan.splitlines()) <= 24


def test_a_plan_names_the_setting_that_changed(runs):
    assert "not made yet" in line_of(runs.first_plan, "resolutions")
    assert re.search(r"ircot_lb +beta: 50 -> 0\.5", line_of(runs.second_plan, "resolutions"))
    assert "an input will change" in line_of(runs.second_plan, "selection")


def test_the_time_is_unknown_at_first_and_then_that_of_the_earlier_job(runs):
    logged = re.search(r"ran for (\S+) s", (runs.before / "logs/captions/ircot_lb.log").read_text())[1]

    assert "Not known" in line_of(runs.first_plan, "Time:")
    assert re.fullmatch(r"Time: +About \d+ (s|min), going by .*", line_of(runs.second_plan, "Time:"))
    assert line_of(runs.second_plan, "selection").split()[-2:] == [f"{max(1, float(logged)):.0f}", "s"]


def test_the_cost_covers_what_is_then_spent_and_counts_only_what_would_run(runs):
    first, second = (
        float(re.search(r"About \$([\d.]+),", screen)[1]) for screen in (runs.first_plan, runs.second_plan)
    )
    spent = pl.read_csv(runs.before / "cost.csv")["cost"].sum()
    announced = float(re.search(r"should cost about \$([\d.]+) ", runs.first_run.stderr)[1])

    assert spent < first == pytest.approx(announced, rel=0.3)
    assert 0 < second < first
    assert "joker-1 at 127.0.0.1" in line_of(runs.first_plan, "Cost:")


def test_a_finished_target_needs_nothing(runs):
    assert plan(runs.study, TARGET).startswith("Nothing would run")


def test_a_plan_looks_past_the_checkpoints_and_says_what_it_presumed(tmp_path):
    screen = plan(Study(tmp_path), TARGET, "--config", "datasets.use=newyorker", "sweeps.use_winners=true")

    assert "not made yet" in line_of(screen, "shards")
    assert "waits for shards" in line_of(screen, "sweep_scores")
    assert "waits for winners" in line_of(screen, "table2")
    assert "the data set newyorker" in line_of(screen, "Download:")
    assert "for 100 pictures" in line_of(screen, "Not known:")
    assert not (tmp_path / "datasets").exists()


def test_the_latex_table_has_the_scores_and_their_intervals(runs):
    text = (runs.study.folder / TARGET).read_text()

    for row in runs.study.table("table2").iter_rows(named=True):
        assert f"& {row['div1']:.3f} &" in text
        assert f"[{row['div1_low']:.3f}, {row['div1_high']:.3f}]" in text


def test_a_comparison_gives_the_changed_setting_and_both_tables_scores(runs, tmp_path):
    said = compare(runs.before, runs.study.folder, "--out", tmp_path / "scores.csv")

    settings = said.stdout.partition("\n\n")[0].splitlines()[2:]
    assert [line.split() for line in settings] == [["beta", "50", "0.5", "resolutions/ircot_lb"]]
    assert "The same captions in both: simple" in said.stdout
    tables = {"a": pl.read_parquet(runs.before / "table2.parquet"), "b": runs.study.table("table2")}
    scores = pl.read_csv(tmp_path / "scores.csv")
    assert scores.height == 8
    assert scores.filter(method="ircot_lb")["changed_captions"].min() > 0
    assert scores.filter(method="simple").select("difference", "low", "high").unique().rows() == [(0, 0, 0)]
    for row in scores.iter_rows(named=True):
        for side, table in tables.items():
            assert row[side] == pytest.approx(table.filter(method=row["method"])[row["metric"]].item())
        assert row["low"] <= row["difference"] == pytest.approx(row["b"] - row["a"])


def test_pictures_are_paired_by_content_and_a_missing_model_costs_only_grounding(runs, tmp_path):
    def edit(name, change):
        path = moved / f"{name}.parquet"
        metadata = {"wisecrack": pl.read_parquet_metadata(path)["wisecrack"]}
        change(pl.read_parquet(path)).write_parquet(path, metadata=metadata)

    moved = shutil.copytree(runs.before, tmp_path / "moved")
    edit("checkpoints/siglip", lambda table: table.with_columns(path=pl.lit(str(tmp_path / "gone"))))
    edit("captions/simple", lambda table: table.filter(pl.col("image_id") != "test6.png").reverse())
    edit("captions/ircot_lb", lambda table: table.with_columns(image_id="renamed " + pl.col("image_id")))

    said = compare(moved, runs.before)

    assert "The same captions in both: simple, ircot_lb\nScored on 2 pictures." in said.stdout
    assert said.stderr.startswith("Warning: grounding is left out: tiny-siglip is gone")


def test_a_folder_without_the_table_gets_one_line(runs, tmp_path):
    said = compare(runs.before, tmp_path)

    assert said.exit_code == 1
    assert said.stderr.startswith(f"Error: {tmp_path} has no table2.parquet")
    assert said.stderr.count("\n") == 1
