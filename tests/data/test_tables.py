import csv
import io
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.data.tables import MAX_TABLE_BYTES, read_captions, read_table, write_csv
from wisecrack.errors import WisecrackError

HEADER = ("image", "caption", "score")
ROWS = [
    ("a.jpg", "NA", "1.50"),
    ("b.jpg", "007", None),
    ("café.png", '"Sit," he said;\ttwice | thrice', "2"),
    ("d.jpg", "two\n\nlines", "-1"),
]


def delimited(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows([header, *rows])
    return text.getvalue()


JSON_LINES = "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS)
AS_SAVED = {
    "plain.csv": delimited(),
    "semicolons.csv": delimited(delimiter=";"),
    "pipes.txt": delimited(delimiter="|"),
    "tabs.tsv": delimited(delimiter="\t"),
    "all quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "windows.csv": "\ufeff" + delimited().replace("\n", "\r\n"),
    "old mac.csv": delimited().replace("\n", "\r"),
    "header.csv": delimited(header=(" Image", "CAPTION ", " Score ")),
    "title.csv": 'My 6" cartoons, by caption,,\n,,\n\n' + delimited(),
    "declared.csv": "sep=:\n" + delimited(delimiter=":"),
    "empty rows.csv": delimited([ROWS[0], (), ("", "", ""), (" ",), *ROWS[1:], ()]),
    "empty columns.csv": delimited([("", *row, "") for row in ROWS], ("", *HEADER, "")),
    "other columns.csv": delimited([(9, *row[::-1]) for row in ROWS], ("line", *HEADER[::-1])),
    "short rows.csv": delimited().replace("007,", "007"),
    "padded.csv": delimited().replace("g,", "g , "),
    "joined.csv": delimited(ROWS[:2]) + "\ufeff" + delimited(ROWS[2:]),
    "lines.jsonl": JSON_LINES,
    "lines.txt": "\ufeff"
    + JSON_LINES.replace('"1.50"', "1.50").replace("null", "NaN").replace("\n", "\r\n\r\n"),
    "keys [1] {x} $y.jsonl": JSON_LINES.replace('"image"', '"Image "').replace(', "score": null', ""),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def read(path):
    return read_table(path, required=["image", "caption"], optional=["score"])


@pytest.mark.parametrize("name", AS_SAVED)
def test_the_same_table_however_it_was_saved(saved, name):
    assert read(saved(AS_SAVED[name], name)).select(HEADER).rows() == ROWS


def test_parquet(tmp_path):
    path = tmp_path / "table [1].parquet"
    table = pl.DataFrame(
        {"Image": [1, 2], "caption": [" ", "NA"], "score": [1.5, float("nan")], "x": [[1], []]}
    )
    table.cast({"caption": pl.Categorical}).write_parquet(path)
    assert read(path).rows() == [("1", None, "1.5", 1), ("2", "NA", None, 2)]
    table.select(image="Image", caption="x").write_parquet(path)
    with pytest.raises(WisecrackError, match="caption must hold text or numbers, not List"):
        read(path)


def test_lines_are_those_of_the_file(saved):
    assert read(saved('Title\nimage,caption\na,"x\ny"\n\nb,z\n'))["line"].to_list() == [3, 6]


@pytest.mark.parametrize(("text", "nulls"), [("image,caption\na,b\n", 1), ("image,caption", 0)])
def test_an_absent_optional_column_is_null_text(saved, text, nulls):
    table = read(saved(text))
    assert table.schema == {**dict.fromkeys(HEADER, pl.String), "line": pl.Int64}
    assert table["score"].to_list() == [None] * nulls


def test_a_tsv_written_without_quoting(saved):
    table = read(saved('image\tcaption\na\t"Sit," he said.\nb\t"Why?"\n', "table.tsv"))
    assert table["caption"].to_list() == ['"Sit," he said.', '"Why?"']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("image,caption\na,Hello, world\n", r"line 2: the header has 2 column\(s\) and this row 3"),
        ("image,caption,,\na,Hello, world,\n", "line 2: the header has 2"),
        ("image,caption\na,Hello\nworld\n", "line 3: .* this row 1"),
        ('image,caption\na,ok\nb,"Hello\nc,Bye\n', "line 3: a quote is not closed"),
        ('image,caption\na,"Hello\nb,"Bye, now"\n', "line 2: a quote is not closed"),
        ('image,caption\na,"Sit" he said\n', "line 2: a quote is not closed"),
        ('image\tcaption\na\t"Hello\nb\tBye\n', "line 2: a quote is not closed"),
        ("image,caption\na," + "x" * 200_000, "line 2: .* longer than 131,072"),
        ("image,caption,Caption\na,b,c\n", "line 1: more than one column is named caption"),
        ("image,text\na,b\n", "needs a header with the column.* image, caption"),
        ("", "needs a header"),
        ('{"image": "a"}\n', "needs a header"),
        ('{"image": "a", "caption": "b"}\n{"image": "c", "capt', "line 2: JSON Lines needs"),
        ('{"image": "a", "caption": [["b"]]}', "line 1: caption must be text"),
        ('{"image": "a", "caption": "\\ud83d"}', "line 1: caption holds half a character"),
        ("image,caption\na,café\n".encode("cp1252"), "save it as CSV UTF-8"),
        ("image,caption\n".encode("utf-16-le"), "save it as CSV UTF-8"),
        (b"PAR1 and then nothing more", "not a whole Parquet file"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_what_cannot_be_read_for_certain_is_refused(saved, content, message):
    with pytest.raises(WisecrackError, match=rf"^\S*table\.csv.*{message}.*\Z"):
        read(saved(content))


def test_a_missing_or_enormous_file(tmp_path):
    with pytest.raises(WisecrackError, match=r"cannot read .*: No such file"):
        read(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open("wb") as file:
        file.truncate(MAX_TABLE_BYTES + 1)
    with pytest.raises(WisecrackError, match="limit for a table is 1 GB"):
        read(tmp_path / "table.csv")


@pytest.mark.parametrize(
    ("name", "text", "captions"),
    [
        ("a.txt", '\ufeff"Hi, you\r\n\r\n  NA \r\n"Bye"', ['"Hi, you', "NA", '"Bye"']),
        ("a.txt", "One\nCaption\nTwo\n", ["One", "Caption", "Two"]),
        ("a.txt", "Nice, caption, pal\nTwo\n", ["Nice, caption, pal", "Two"]),
        ("a.txt", "", []),
        ("a.txt", "Caption\nOne, two\n", ["One, two"]),
        ("a.txt", "Title\nimage\tcaption\n\na\tOne\n", ["One"]),
        ("a.csv", 'Title\ncaption\nWell, well; well\n"One,\ntwo"\n', ["Well, well; well", "One,\ntwo"]),
        ("a.csv", 'caption\n"Sit," he said.\ncaption\n', ['"Sit," he said.', "caption"]),
        ("a.csv", "id;caption\n1;b\n2;\n3;a\n4;b\n", ["b", "a", "b"]),
        ("a.jsonl", '{"caption": "a\u2028b"}\n{"caption": null}\n{"caption": 7}', ["a\u2028b", "7"]),
    ],
)
def test_captions(saved, name, text, captions):
    assert read_captions(saved(text, name)) == captions


def test_a_csv_without_a_caption_column_is_not_taken_for_a_list(saved):
    with pytest.raises(WisecrackError, match="needs a header"):
        read_captions(saved("image,text\na,b\n"))


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "1-1", "<script>"]
    table = pl.DataFrame({"=text": texts, "kind": pl.Series(texts, dtype=pl.Enum(texts)), "number": -0.5})
    write_csv(table, tmp_path / "new" / "table.csv")
    with (tmp_path / "new" / "table.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=text", "kind", "number"]
    guarded = ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'\t=1", "1-1", "<script>"]
    assert rows == [[text, text, "-0.5"] for text in guarded]


def test_excel_is_told_of_text_beyond_ascii(tmp_path):
    write_csv(pl.DataFrame({"caption": ["café"]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes() == "\ufeffcaption\ncafé\n".encode()


TEXTS = st.text("a1é猫'\"=+-@,;|\t\n {}\\").map(str.strip).filter(bool)


@given(st.lists(st.tuples(TEXTS, TEXTS)), st.sampled_from([["caption"], ["image", "caption"]]))
def test_our_own_csv_reads_back_unchanged(tmp_path_factory, rows, columns):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    table = pl.DataFrame(rows, {"image": pl.String, "caption": pl.String}, orient="row").select(columns)
    write_csv(table, path)
    assert read_table(path, columns).select(columns).equals(table)


def one_row(path, names):
    table = pl.DataFrame({name: ["x"] for name in names})
    {".csv": table.write_csv, ".jsonl": table.write_ndjson, ".parquet": table.write_parquet}[path.suffix](
        path
    )
    return path


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
@pytest.mark.parametrize(
    ("names", "typed", "meant"),
    [
        (["image", "Splits"], "splits", "split"),
        (["image", "spilt"], "spilt", "split"),
        (["image", "split", "descripton"], "descripton", "description"),
        (["images", "split"], "images", "image"),
        (["image file", "split"], "image file", "image"),
    ],
)
def test_a_near_miss_of_a_header_is_named(tmp_path, suffix, names, typed, meant):
    with pytest.raises(WisecrackError, match=f"did you mean {meant}") as caught:
        read_table(one_row(tmp_path / f"table{suffix}", names), ["image"], ["split", "description"])
    assert repr(typed) in str(caught.value)


def test_other_columns_are_no_near_misses(tmp_path, caplog):
    path = one_row(tmp_path / "table.csv", ["image", "images", "source", "notes", "data split"])
    assert read_table(path, ["image"], ["score", "split"]).rows() == [("x", None, None, 2)]
    assert caplog.messages == [
        f"{path}: the column 'data split' is ignored; if it holds the split, name it so"
    ]
