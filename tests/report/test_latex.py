import shutil
import subprocess

import polars as pl
import pytest
from scipy import stats

from wisecrack.report.latex import tabular, tabular_of_win_rates

LABELS = [r"\input{gone} & 100% of $x_1^2$ #1", "[3pt] *a* <b> ~c|d", "*so -- so", "two\n\nlines ^^M"]
SCORES = pl.DataFrame(
    {"method": "ours", "paper_label": [*LABELS, "BLIP (stand-in: a_b)", None], "n_images": 12}
    | {"mbleu": 8.8e-13, "mbleu_low": 0.0, "mbleu_high": 0.25, "grounding": None}
)
JUDGED = SCORES.with_columns(
    win_rate=0.31,
    win_rate_against=pl.lit("top10"),
    chosen_by_judge=pl.col("paper_label").is_null(),
    judge=pl.lit("my_judge"),
    judge_accuracy=0.67,
)


def test_votes_get_students_interval_within_the_possible_range():
    votes = {"method": ["a", "b"], "paper_label": None, "share": [0.5, 0.02], "share_se": 0.1}
    text = tabular(pl.DataFrame(votes | {"n_images": 10, "n_raters": 1}))

    low, high = stats.t.interval(0.95, 9, 0.5, 0.1)
    assert f"[{low:.3f}, {high:.3f}]" in text
    assert "[0.000, 0.246]" in text
    assert "10 pictures, 1 rater." in text


def test_a_row_falls_back_on_its_methods_name_and_marks_a_missing_score():
    assert "ours & 0.000 & -- \\\\" in tabular(SCORES)


def test_a_win_rate_comes_with_its_judge_and_marks_the_judges_own_choice():
    text = tabular(JUDGED)

    assert r"ours$^\dagger$ & 0.000 & -- & 0.310 \\" in text
    assert text.count(r"\dagger") == 2
    assert "against people's top ten." in text
    assert r"The judge, my\_judge, agrees with the crowd on 67\% of pairs." in text
    assert "was not tested" in tabular(JUDGED.with_columns(judge_accuracy=None))


def test_a_judge_without_a_verdict_leaves_a_dash_that_is_explained():
    verdicts = JUDGED.tail(1).with_columns(against=pl.lit("plain_prompt"), group_size=1.0, win_rate=None)

    text = tabular_of_win_rates(verdicts)

    assert r"Method & Group size & plain\_prompt $\uparrow$" in text
    assert r"ours$^\dagger$ & 1.0 & -- " in text
    assert "gives no verdict" in text


@pytest.mark.slow
def test_latex_prints_each_label_as_it_was_written(tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not on PATH")
    (tmp_path / "table.tex").write_text(tabular(JUDGED))
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}"
    (tmp_path / "paper.tex").write_text(preamble + r"\begin{document}\input{table}\end{document}")

    subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, check=True)

    printed = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=tmp_path, text=True)
    for label in [*LABELS, "(stand-in: a_b)", "[0.000, 0.250]"]:
        assert "".join(label.split()) in "".join(printed.split())
