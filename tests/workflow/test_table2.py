import polars as pl
import pytest
from click.testing import CliRunner

import wisecrack
from wisecrack.cli.main import main
from wisecrack.data.artifacts import read_provenance

METHODS = ["reference", "trained_ce", "trained_pl", "simple"]
METHODS += ["ircot", "ircot_lb", "ircot_res", "ircot_ns", "ircot_ns_lb"]


@pytest.fixture
def study(first_run):
    return first_run[0]


@pytest.fixture
def table(study):
    return pl.read_csv(study.folder / "results/table2.csv")


def test_has_the_papers_nine_rows_and_counts_the_broken_file(table):
    assert table["method"].to_list() == METHODS
    assert table["n_images"].to_list() == [3] * 9
    assert table["n_failed"].to_list() == [1] * 9
    for metric in ("self_cider", "mbleu", "div1", "grounding"):
        assert (table[f"{metric}_low"] <= table[metric]).all(ignore_nulls=False)
        assert (table[metric] <= table[f"{metric}_high"]).all(ignore_nulls=False)


def test_names_the_models_that_ran(table):
    rows = {row["method"]: row for row in table.iter_rows(named=True)}

    assert (rows["reference"]["model"], rows["reference"]["paper_label"]) == (None, "Reference")
    assert (rows["ircot_lb"]["model"], rows["ircot_lb"]["training_samples"]) == ("tiny-smolvlm", 0)
    assert rows["ircot_ns"]["model"] == "tiny-llava + LoRA resolutions_ns5"
    assert rows["ircot_ns"]["teacher"] == "tiny-smolvlm"
    assert (rows["trained_pl"]["training_samples"], rows["ircot_ns"]["training_samples"]) == (8, 16)


def test_scores_are_those_of_the_stored_captions(study, table):
    captions = study.table("captions/ircot").drop_nulls("caption")["caption"]

    assert table.filter(method="ircot")["div1"].item() == pytest.approx(wisecrack.specificity(captions).div1)


def test_the_reference_is_the_best_scored_caption(study):
    captions = study.table("captions/reference")["caption"].drop_nulls().to_list()

    assert captions == ["happy snow party", "happy hat party", "happy boat party"]


@pytest.mark.parametrize("method", METHODS[4:])
def test_a_caption_is_a_candidate_made_from_a_resolution(study, method):
    chosen = study.table(f"captions/{method}").filter(status="ok")
    candidates = study.table(f"candidates/{method}").filter(status="ok")
    resolutions = study.table(f"resolutions/{method}").filter(status="ok")

    assert chosen.join(candidates, ["image_id", "resolution", "caption"], "semi").height == 3
    assert candidates.join(resolutions, ["image_id", "index", "resolution"], "semi").height == 12


def test_the_bias_lowers_the_rate_of_penalty_words(study):
    penalised = set(study.table("penalty_tokens/smolvlm")["word"])

    def uses(method):
        words = " ".join(study.table(f"resolutions/{method}")["resolution"].drop_nulls()).lower().split()
        return sum(word in penalised for word in words)

    assert uses("ircot_lb") < uses("ircot") / 4


def test_the_resolution_data_set_holds_no_test_picture(study):
    assert {name[:3] for name in study.table("resolution_dataset")["image_id"]} == {"tra", "dev"}


def test_each_adapter_has_its_own_loss_curve(study):
    curves = [pl.read_parquet(path) for path in study.folder.glob("results/models/*/loss.parquet")]

    assert len({curve.filter(split="dev", step=0)["loss"].item() for curve in curves}) == 5


def test_every_table_records_what_made_it(study):
    assert all(read_provenance(path).code for path in study.folder.glob("results/**/*.parquet"))
    shown = CliRunner().invoke(main, ["show", str(study.folder / "results/resolutions/ircot_ns_lb.parquet")])

    for fact in ("beta: 50", "tiny-llava", "resolutions_ns1", "test6.png", "not a picture", "13 rows"):
        assert fact in shown.output


def test_the_run_ends_with_the_failures_and_the_table(first_run):
    _, printed = first_run

    assert "Failed: broken.jpg: not a picture" in printed.stderr
    assert [line.split()[0] for line in printed.stdout.splitlines()[3:12]] == METHODS


def test_the_gallery_has_the_captions_and_no_path(study, inputs):
    page = (study.folder / "results/gallery.html").read_text()

    assert "happy snow party" in page
    assert inputs["images"] not in page
    assert str(study.folder.parent) not in page


def test_the_report_builds(finished):
    finished.snakemake("--report", "report.html")

    assert "table2_differences.csv" in (finished.folder / "report.html").read_text()
