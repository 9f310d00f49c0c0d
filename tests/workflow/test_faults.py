import pytest

from studies import Study


def errors(printed):
    assert printed.returncode != 0
    return [line for line in printed.stderr.splitlines() if line.startswith("Error: ")]


def test_a_misspelt_key_stops_the_run_with_one_line_before_any_job(fresh):
    printed = fresh.snakemake("--config", "betta=3", check=False)

    assert errors(printed) == ["Error: config: betta is not a setting; did you mean beta?"]
    assert "Traceback" not in printed.stderr
    assert not (fresh.folder / "results").exists()


@pytest.mark.parametrize(
    ("settings", "target", "cause"),
    [
        (
            {"models": {"smolvlm": {"source": "./no/such/model"}}, "student": "smolvlm"},
            "checkpoints/smolvlm",
            "./no/such/model is not a folder",
        ),
        ({"coco_captions": None}, "coco/tokens/llava", "do not fit the tokenizer of tiny-llava"),
        (
            {"captions": None, "splits": {"train": 1, "dev": 0}},
            "captions/simple",
            "no picture is in the test split",
        ),
    ],
)
def test_a_fault_of_the_set_up_ends_in_one_line(fresh, settings, target, cause):
    (line,) = errors(fresh.configure(**settings).snakemake(f"results/{target}.parquet", check=False))

    assert cause in line


def test_the_demo_has_its_three_splits(tmp_path):
    study = Study(tmp_path)
    study.snakemake("results/captions/reference.parquet")

    assert dict(study.table("images")["split"].value_counts().rows()) == {"train": 16, "dev": 8, "test": 12}
    assert study.table("captions/reference")["status"].to_list() == ["ok"] * 12


def test_it_serves_as_a_module(tmp_path, inputs):
    (tmp_path / "config.yaml").write_text("something: of the importing workflow")
    (tmp_path / "Snakefile").write_text(
        "from wisecrack.paths import WORKFLOW\n"
        f"module jokes:\n    snakefile: WORKFLOW / 'Snakefile'\n    config: {inputs!r}\n"
        "use rule * from jokes as jokes_*\n"
    )
    study = Study(tmp_path, project=tmp_path)

    study.snakemake("results/captions/reference.parquet")

    assert "happy hat party" in study.table("captions/reference")["caption"]
    assert "jokes_table2" in study.snakemake("results/gallery.html", "--dry-run").stdout
