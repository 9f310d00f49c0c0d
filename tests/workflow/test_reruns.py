"""What a change costs: which rules run again, and what they ask of a model."""

import shutil
from pathlib import Path

import polars as pl
import pytest

from drawing import draw_blocks
from wisecrack.data.artifacts import read_provenance

TABLE = "results/table2.csv"
TABLES = {"table2", "table2_differences"}
CHAINS = ("ircot", "ircot_lb", "ircot_res", "ircot_ns", "ircot_ns_lb")


def steps(methods, *names):
    return {f"{name}/{method}" for method in methods for name in names}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def test_a_second_run_does_nothing(first_run):
    study, _ = first_run

    assert "Nothing to be done" in study.snakemake().stderr


def test_a_new_beta_reruns_only_the_biased_methods_and_trains_nothing(finished):
    adapters = finished.cached("adapters")

    remade = finished.remade_by(TABLE, "--config", "beta=2")

    assert remade == TABLES | steps(["ircot_lb", "ircot_ns_lb"], "resolutions", "candidates", "captions")
    assert finished.cached("adapters") == adapters


def test_the_reason_for_a_rerun_names_the_setting(finished):
    printed = finished.snakemake(TABLE, "--dry-run", "--config", "beta=25")

    assert "before: 'beta: 50' now: 'beta: 25'" in printed.stdout


def test_an_edit_to_the_csv_reader_reruns_nothing(finished):
    study = finished.with_own_project()
    edit(
        study.project / "workflow_scripts/wisecrack/data/delimited.py",
        "WITHIN_LINES = 50",
        "WITHIN_LINES = 60",
    )

    assert study.remade_by(TABLE) == set()


def test_a_prompt_edit_reruns_what_uses_it(finished):
    study = finished.with_own_project()
    edit(study.project / "resources/prompts/en/stepwise/simple.yaml", "question: ", "question: Please. ")
    edit(study.project / "resources/prompts/en/stepwise/candidates.yaml", "# Step 4", "# The fourth step")

    assert study.remade_by(TABLE) == TABLES | {"captions/simple"}


def test_a_code_edit_reruns_what_calls_it_and_a_comment_nothing(finished):
    study = finished.with_own_project()
    package = study.project / "workflow_scripts/wisecrack"
    edit(package / "prompting/runner.py", '"""A row for each reply', '# A remark.\n    """One row a reply')
    edit(package / "humor/steps.py", "descending=True", "descending=False")
    replies = study.cached("replies")

    remade = study.remade_by(TABLE)

    assert remade == TABLES | {"captions/reference"}
    assert "the snow is late again" in study.table("captions/reference")["caption"]
    assert study.cached("replies") == replies


def test_a_new_version_of_the_training_trains_again(finished):
    study = finished.with_own_project()
    edit(study.project / "workflow_scripts/wisecrack/models/versions.py", '"training": 1', '"training": 2')
    adapters = study.cached("adapters")

    assert "models/captions_ce/loss" in study.remade_by("results/models/captions_ce/loss.parquet")
    assert len(study.cached("adapters") - adapters) == 1


def test_deleting_results_repeats_no_model_call_and_no_training(finished, tmp_path):
    table = (finished.folder / TABLE).read_bytes()
    shutil.rmtree(finished.folder / "results")
    (tmp_path / "trap").mkdir()
    (tmp_path / "trap/torch.py").write_text("raise ImportError('a cached run must not need torch')")
    finished.environment["PYTHONPATH"] = f"{tmp_path / 'trap'}:{finished.project / 'workflow_scripts'}"

    finished.snakemake(TABLE)

    assert (finished.folder / TABLE).read_bytes() == table


@pytest.mark.slow
def test_one_more_test_picture_costs_calls_for_it_alone(finished, inputs, tmp_path):
    pictures = shutil.copytree(inputs["images"], tmp_path / "pictures")
    draw_blocks(pictures / "added.png", 999)
    captions = tmp_path / "captions.csv"
    captions.write_text(Path(inputs["captions"]).read_text() + "added.png,wrong ticket boss,1,test\n")
    adapters, features = finished.cached("adapters"), finished.cached("features")
    before = {method: finished.table(f"candidates/{method}") for method in CHAINS}

    finished.configure(images=str(pictures), captions=str(captions)).snakemake(TABLE)

    logs = "".join(path.read_text() for path in finished.folder.glob("results/logs/**/*.log"))
    asked = [line.split()[4] for line in logs.splitlines() if "asking the model" in line]
    assert set(asked) == {"1"}
    assert finished.cached("adapters") == adapters
    assert len(finished.cached("features") - features) == 2  # once for each of the two models
    assert finished.table("table2")["n_images"][0] == 4
    for method in CHAINS:
        assert (
            finished.table(f"candidates/{method}")
            .filter(pl.col("image_id") != "added.png")
            .equals(before[method])
        )


def test_a_correction_recomputes_its_picture_alone(finished):
    (finished.folder / "fixes.csv").write_text("Image;Description\ntest7.png;a cow on the moon\nnone.png;x\n")
    before = finished.table("candidates/ircot")

    printed = finished.configure(corrections="fixes.csv").snakemake("results/candidates/ircot.parquet")

    corrected = finished.table("descriptions").filter("corrected")
    assert corrected.select("image_id", "description").rows() == [("test7.png", "a cow on the moon")]
    changed = finished.table("candidates/ircot").join(before, before.columns, "anti", nulls_equal=True)
    assert set(changed["image_id"]) == {"test7.png"}
    assert "'none.png'" in printed.stderr


def test_a_user_adds_a_row_without_writing_python(finished):
    finished.configure(methods={"mine": {"kind": "direct", "prompt": "simple", "model": "llava", "beta": 5}})

    assert finished.remade_by(TABLE) == TABLES | {"captions/mine"}
    assert finished.table("table2").select("method", "model").row(-1) == ("mine", "tiny-llava")


def test_without_captions_three_rows_are_left_out_with_a_message(finished):
    finished.configure(captions=None, table2=["reference", "trained_ce", "trained_pl", "simple"])

    printed = finished.configure(splits={"train": 0, "dev": 0}).snakemake(TABLE)

    assert finished.table("table2").select("method", "n_images").rows() == [("simple", 9)]
    assert "left out: reference, trained_ce, trained_pl" in printed.stderr


def test_results_without_snakemakes_records_are_not_taken_for_current(finished):
    before = finished.table("captions/simple")
    shutil.rmtree(finished.folder / ".snakemake")

    finished.snakemake("results/captions/simple.parquet", "--config", "seed=5")

    assert not finished.table("captions/simple").equals(before)


def test_copies_of_a_picture_pool_their_captions(finished, inputs, tmp_path):
    pictures = shutil.copytree(inputs["images"], tmp_path / "pictures")
    shutil.copy(pictures / "train0.png", pictures / "a_train_copy.png")
    shutil.copy(pictures / "test6.png", pictures / "a_test_copy.png")
    captions = tmp_path / "captions.csv"
    captions.write_text(Path(inputs["captions"]).read_text() + "a_train_copy.png,wrong ticket boss,1,\n")
    finished.configure(images=str(pictures), captions=str(captions))

    finished.snakemake("results/models/captions_ce/loss.parquet", "results/captions/reference.parquet")

    models = read_provenance(finished.folder / "results/models/captions_ce/loss.parquet").models
    assert models["student"].training_samples == 9
    assert finished.table("captions/reference").row(0)[:2] == ("a_test_copy.png", "happy snow party")
