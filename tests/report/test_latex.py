import shutil
import subprocess

import polars as pl
import pytest
from scipy import stats

from wisecrack.report.latex import tabular

LABELS = [r"\input{gone} & 100% of $x_1^2$ #1", "[3pt] *a* <b> ~c|d", "*so -- so", "two\n\nlines ^^M"]
SCORES = pl.DataFrame(
    {"method": "ours", "paper_label": [*LABELS, "BLIP (stand-in: a_b)", None], "n_images": 12}
    | {"mbleu": 8.8e-13, "mbleu_low": 0.0, "mbleu_high": 0.25, "grounding": None}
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


@pytest.mark.slow
def test_latex_prints_each_label_as_it_was_written(tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not on PATH")
    (tmp_path / "table.tex").write_text(tabular(SCORES))
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}"
    (tmp_path / "paper.tex").write_text(preamble + r"\begin{document}\input{table}\end{document}")

    subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, check=True)

    printed = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=tmp_path, text=True)
    for label in [*LABELS, "(stand-in: a_b)", "[0.000, 0.250]"]:
        assert "".join(label.split()) in "".join(printed.split())
