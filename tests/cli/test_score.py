import json

import pytest
from click.testing import CliRunner

import wisecrack
from wisecrack.cli.main import main

CAPTIONS = ["The cat sat on the mat, again.", 'He said "no".', "NA", "007", "The cat sat on the dog."]
FILES = {
    "lines.txt": "\n".join(CAPTIONS),
    "table.csv": "\ufeffMy jokes;\r\n\r\nN;Caption\r\n"
    + "".join(f'1;"{c.replace(chr(34), 2 * chr(34))}"\r\n' for c in CAPTIONS),
    "rows.jsonl": "\n".join(json.dumps({"caption": caption}) for caption in CAPTIONS),
}


def wisecrack_says(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_librarys_scores(tmp_path, name):
    (tmp_path / name).write_text(FILES[name], newline="")
    expected = wisecrack.specificity(CAPTIONS)

    scores = json.loads(wisecrack_says("score", tmp_path / name, "--json").stdout)

    assert scores == {
        "n": 5,
        "self_cider": expected.self_cider,
        "mbleu": expected.mbleu,
        "div1": expected.div1,
    }


def test_an_undefined_score_is_null_in_json(tmp_path):
    (tmp_path / "marks.txt").write_text("!!!\n???\n")

    assert json.loads(wisecrack_says("score", tmp_path / "marks.txt", "--json").stdout)["self_cider"] is None


@pytest.mark.parametrize(("command", "cause"), [("score", "holds 1 caption(s)"), ("show", "cannot read")])
def test_an_unfit_file_gets_one_line(tmp_path, command, cause):
    (tmp_path / "one.txt").write_text("Alone.\n")

    result = wisecrack_says(command, tmp_path / "one.txt")

    assert result.exit_code == 1
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_show_prints_text_as_text(tmp_path):
    (tmp_path / "odd.csv").write_text("caption,image\n[red]loud[/red] \x1b[2J :smile:,007\n")

    assert "007" in wisecrack_says("show", tmp_path / "odd.csv").stdout
    assert "[red]loud[/red] \\x1b[2J :smile:" in wisecrack_says("show", tmp_path / "odd.csv").stdout
