import polars as pl
from click.testing import CliRunner

from wisecrack.cli.main import main
from wisecrack.report.changes import changes
from wisecrack.report.terminal import print_differences, print_scores, print_wide


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_csv_shows_rounded_numbers_and_leaves_texts_alone(tmp_path):
    (tmp_path / "a.csv").write_text("caption,id,mbleu,gap,p\n1.50,007,8.829159477041449e-13,-1e-9,2e-7\n")

    shown = CliRunner().invoke(main, ["show", str(tmp_path / "a.csv")]).stdout

    assert "1.50 007 0.000 0.000 <0.001" in words(shown)


def test_a_wide_table_comes_in_parts_that_fit_with_intervals_beside_values(capsys, monkeypatch):
    scores = {
        f"metric{number}{end}": [0.5 + step, 0.25 + step]
        for number in range(6)
        for end, step in (("", 0), ("_low", -0.1), ("_high", 0.1))
    }
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("TERM", "xterm")

    print_wide(pl.DataFrame({"method": ["one", "two"], "n_images": 12, **scores}))

    lines = words(capsys.readouterr().out)
    assert lines.count("two 0.250 [0.150, 0.350] 0.250 [0.150, 0.350]") == 3
    assert lines[-3:] == ["In every row:", "n_images 12", ""]


def test_a_difference_is_better_or_worse_only_beyond_its_interval(capsys):
    rows = [("div1", 0.1, 0.3), ("mbleu", 0.1, 0.3), ("mbleu", -0.3, -0.1), ("div1", -0.1, 0.3)]
    table = pl.DataFrame(rows, ["metric", "low", "high"], orient="row")

    print_differences(
        table.with_columns(method=pl.lit("m"), a=0.0, b=0.0, difference=0.0, changed_captions=1)
    )

    ends = [line.split()[-1] for line in capsys.readouterr().out.splitlines()[3:7]]
    assert ends == ["better", "worse", "better", "0.300]"]


def test_a_change_in_a_long_text_is_shown_where_it_is():
    start = "Look closely at this picture, and then write "
    before, after = ({"prompt": {"question": start + end, "n": 1}} for end in ("a pun.", "a quip."))

    assert list(changes(before, after)) == [("prompt.question", "...n write a pun.", "...n write a quip.")]


def test_the_closing_table_has_the_win_rate(capsys):
    scores = dict.fromkeys(["self_cider", "mbleu", "div1", "grounding", "mean_words"], 0.5)
    judged = {"win_rate": [None, 0.31], "n_failed": 0, "n_images": 9}

    print_scores(pl.DataFrame({"method": ["simple", "ours"], **scores, **judged}), "table2.csv")

    assert words(capsys.readouterr().out)[4] == "ours 0.500 0.500 0.500 0.500 0.310 0.5 0"
