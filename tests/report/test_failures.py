import polars as pl

from wisecrack.report.terminal import print_failures


def test_many_failures_are_counted_and_hide_no_rare_one(capsys):
    rows = [(f"{number}.nef", "failed", "camera RAW") for number in range(30)]
    rows += [("z.jpg", "failed", "empty file"), ("fine.jpg", "ok", None)]
    print_failures([pl.DataFrame(rows, ["image_id", "status", "reason"], orient="row")])
    lines = capsys.readouterr().err.splitlines()
    assert lines[0] == "Failed: z.jpg: empty file"
    assert lines[-3:] == [
        "and 11 more; see the tables' reason column",
        "In all, 30 failed with: camera RAW",
        "In all, 1 failed with: empty file",
    ]
