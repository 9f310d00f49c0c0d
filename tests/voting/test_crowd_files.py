import csv
import html
import os
import shutil

import polars as pl
import pytest
from click.testing import CliRunner

from voting.polls import MARKUP, WORDS, Poll, read_rows
from wisecrack.cli.main import main
from wisecrack.voting.stamp import stamp
from wisecrack.voting.tasks import CRITERIA


@pytest.fixture(autouse=True)
def in_the_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def vote(*arguments, status=0):
    result = CliRunner().invoke(main, ["vote", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def exported(poll, task, *options):
    vote("export", "crowd", *options)
    return read_rows(poll.root / "crowd" / f"{task}.csv")


def save(poll, rows, **dialect):
    with (poll.root / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def number_of(row, method):
    return next(name[-1] for name, text in row.items() if text.startswith(WORDS[method]))


def test_an_export_is_blind_and_shuffled(tmp_path):
    poll = Poll(tmp_path, 8)
    poll.write("ircot", {0: MARKUP})
    rows = exported(poll, "best")
    assert len({number_of(row, "simple") for row in rows}) > 2
    assert any(f"'{MARKUP}" in row.values() for row in rows)
    assert all((tmp_path / "crowd" / "pictures" / row["picture"]).is_file() for row in rows)
    everything = [file.name.encode() + file.read_bytes() for file in (tmp_path / "crowd").rglob("*.*")]
    for word in [*WORDS, "holiday", "private", *poll.images["sha256"]]:
        assert word.encode() not in b"".join(everything)
    assert "may hold answers" in vote("export", "crowd", status=1)


def test_answers_count_once_however_often_they_are_imported(poll):
    rows = exported(poll, "best")
    answers = [row | {"rater": "W1", "choice": number_of(row, "ircot"), "reason": "=ha"} for row in rows]
    save(poll, [answers[0] | {"choice": number_of(rows[0], "simple")}, *answers, rows[1]])
    assert vote("import", "answers.csv").startswith("3 added, 0 already stored, 2 skipped")
    before = stamp(poll.folder)
    assert vote("import", "answers.csv").startswith("0 added, 3 already stored")
    assert stamp(poll.folder) == before
    assert poll.table(3)["ircot"].items() >= {"share": 1, "n_votes": 3, "n_raters": 1}.items()
    assert vote("reasons").count("=ha") == 3
    vote("reasons", "--out", "reasons.csv")
    assert [row["reason"] for row in read_rows(poll.root / "reasons.csv")] == ["'=ha"] * 3


def test_ratings_import_with_decimal_commas(poll):
    row = exported(poll, "criteria")[0]
    given = {"blip": "1", "egrm": "4,3"}
    ratings = {f"{name}_{number_of(row, method)}": given[method] for name in CRITERIA for method in given}
    save(poll, [row | ratings | {"rater": "W1"}], delimiter=";")
    vote("import", "answers.csv")
    assert [row["relation"] for row in poll.criteria().values()] == [1, 4.3]


def test_answers_that_come_back_after_a_rerun_keep_their_captions(poll):
    rows = exported(poll, "pair")
    poll.write("reference", {0: "A new joke"})
    save(poll, [row | {"rater": "W1", "choice": number_of(row, "reference")} for row in rows])
    vote("import", "answers.csv")
    assert poll.table(4)["reference"].items() >= {"share": 1, "n_votes": 2, "n_uncounted": 1}.items()


def test_mechanical_turk_gets_html_and_its_rejected_work_is_skipped(poll):
    poll.write("ircot_ns_lb", dict.fromkeys(range(3), f"Look {MARKUP}"))
    row = exported(poll, "pair", "--mturk")[0]
    assert (poll.root / "crowd" / "pair.csv").read_text().isascii()
    assert "<" not in str(row)
    assert f"Look {MARKUP}" in map(html.unescape, row.values())
    result = {"Input.question": row["question"], "Answer.choice": number_of(row, "reference")}
    statuses = {"W1": "Approved", "W2": "Submitted", "W3": "Rejected"}
    save(poll, [result | {"WorkerId": name, "AssignmentStatus": status} for name, status in statuses.items()])
    vote("import", "answers.csv", "--mturk")
    assert poll.table(4)["reference"]["votes"] == 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"choice": "3"}, "choice is '3', and must be a number from 1 to 2"),
        ({"choice": "1.5"}, "choice is '1.5', and must be a whole number"),
        ({"choice": "nan"}, "choice is 'nan'"),
        ({"rater": ""}, "the answer has no rater"),
        ({"question": "q0"}, "the question 'q0' was not exported"),
        ({"reason": "x" * 1001}, "the reason is longer than 1000"),
    ],
)
def test_one_bad_row_imports_nothing(poll, fault, message):
    good = exported(poll, "pair")[0] | {"rater": "W1", "choice": "1"}
    before = stamp(poll.folder)
    save(poll, [good, good | fault])
    assert f"answers.csv, line 3: {message}" in vote("import", "answers.csv", status=1)
    assert stamp(poll.folder) == before


def test_tasks_without_captions_are_left_out_with_the_target_to_make(poll):
    poll.file("reference").unlink()
    (poll.root / "sample.yaml").write_text("voting: {pictures: 2}")
    assert "pair is left out: no captions by reference" in vote("--config", "sample.yaml", "export", "crowd")
    assert {file.stem: len(read_rows(file)) for file in poll.root.glob("crowd/*.csv")} == {
        "best": 2,
        "criteria": 2,
    }
    shutil.rmtree(poll.results)
    message = vote(status=1)
    assert "results/table2.csv" in message
    assert "results/sarcasm/table1.csv" in message


def test_a_replaced_picture_is_not_shown_with_the_old_ones_captions(poll, caplog):
    poll.replace_picture(0)
    poll.write("ircot_ns_lb")
    assert sorted(row["caption_1"][-1] for row in exported(poll, "pair")) == ["1", "2"]
    assert (
        "pair leaves out 1 picture(s), such as 'holiday0.png': the captions by reference are" in caplog.text
    )
    poll.write("reference")
    assert len(poll.questions()["pair"]) == 3


def test_captions_that_name_no_picture_hold_until_the_pictures_are_listed_anew(poll):
    pl.read_parquet(poll.file("reference")).drop("sha256").write_parquet(poll.file("reference"))
    os.utime(poll.file("reference"), (0, 0))
    assert len(poll.questions()["pair"]) == 3
    poll.replace_picture(0)
    assert "pair" not in poll.questions()
