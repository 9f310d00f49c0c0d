"""Other tools' layouts of the same captions give what the plain CSV gives."""

import datetime
import gzip
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from wisecrack.data.folders import find_pictures
from wisecrack.data.picture_names import match_names
from wisecrack.data.picture_tables import read_corrections, read_references
from wisecrack.data.sources import Tracked
from wisecrack.data.tables import MAX_TABLE_BYTES, read_captions, read_table
from wisecrack.errors import WisecrackError
from wisecrack.ranking.crowd.ratings import read_ratings

NAMES = {9: "000000000009.jpg", 139: "COCO_val2014_000000000139.jpg"}
BY_ID = [(9, '"Sit," he said.'), (9, "007"), (139, "Café for 2; see a.jpg")]
ROWS = [(NAMES[number], caption) for number, caption in BY_ID]
LISTS = {name: [caption for own, caption in ROWS if own == name] for name in NAMES.values()}
RESULTS = [{"image_id": number, "caption": caption} for number, caption in BY_ID]
IMAGES = [{"id": number, "file_name": name, "width": 1} for number, name in NAMES.items()]


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def frame(*names):
    return pl.DataFrame(ROWS, names, orient="row")


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_sheet_edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as edited:
        for name in source.namelist():
            part = source.read(name)
            edited.writestr(name, part.replace(old, new) if "sheet2" in name else part)
        assert old in source.read("xl/worksheets/sheet2.xml")
    return file.getvalue()


def parquet(table):
    table.write_parquet(file := io.BytesIO())
    return file.getvalue()


PLAIN_BOOK = workbook(captions=[("image", "caption"), *ROWS])
METADATA = lines({"file_name": name, "text": caption} for name, caption in ROWS)
KARPATHY = [{"filename": name, "sentences": [{"raw": raw} for raw in own]} for name, own in LISTS.items()]
# The path to read, and the files to write.
LAYOUTS = {
    "plain": ("a.csv", frame("image", "caption").write_csv()),
    "our results": ("a.csv", frame("image_id", "caption").write_csv()),
    "coco annotations": (
        "a.json",
        json.dumps({"info": {}, "images": IMAGES, "annotations": RESULTS}, indent=1),
    ),
    "coco without images": ("a.json", json.dumps({"annotations": RESULTS})),
    "coco results": ("a.json", json.dumps(RESULTS)),
    "coco results as lines": ("a.txt", lines(RESULTS)),
    "results by stem": ("a.json", json.dumps([{"image_id": n[:-4], "caption": text} for n, text in ROWS])),
    "karpathy": ("a.json", json.dumps({"images": KARPATHY, "dataset": "coco"})),
    "lists": ("a.jsonl", lines({"image": name, "caption": own} for name, own in LISTS.items())),
    "parquet lists": ("a.parquet", parquet(pl.DataFrame({"image": [*LISTS], "caption": [*LISTS.values()]}))),
    "metadata.jsonl": ("photos/metadata.jsonl", METADATA),
    "metadata.csv": ("photos/metadata.csv", frame("file_name", "text").write_csv()),
    "image folder": ("photos", {"photos/metadata.jsonl": METADATA, "photos/README.txt": "Read me"}),
    "excel": ("a.xlsx", PLAIN_BOOK),
    "excel with a wrong size": ("a.xlsx", with_sheet_edited(PLAIN_BOOK, b'ref="A1:B4"', b'ref="A1:A1"')),
    "excel as people keep it": (
        "a.xlsx",
        workbook(
            hidden=["old"],
            notes=[("About this file",)],
            old=[("image", "caption"), ("z.jpg", "Old")],
            captions=[
                *[("Captions",), (), (None, "Caption ", "IMAGE", "taken"), ()],
                *[(None, caption, name, datetime.date(2020, 1, 2), "a note") for name, caption in ROWS],
            ],
        ),
    ),
    "flickr tokens": ("a.token", "".join(f"{name}#{n}\t{text}\r\n" for n, (name, text) in enumerate(ROWS))),
    "tokens from a sheet": ("a.tsv", frame("a", "b").write_csv(separator="\t", include_header=False)),
    "a numbered title": ("a.tsv", "Batch#1\t\n" + frame("File Name", "Text").write_csv(separator="\t")),
    "names and tabs": ("a.txt", "".join(f"{name}\t{text}\n" for name, text in ROWS)),
    "flickr30k": ("a.csv", frame("image_name", "comment").write_csv(separator="|")),
    "flickr30k as published": (
        "a.csv",
        "image_name| comment_number| comment\n" + "".join(f"{name}| 0| {text}\n" for name, text in ROWS),
    ),
    "txt beside": (
        "photos",
        {"photos/README.txt": "Read me"}
        | {f"photos/{name[:-4]}.txt": "\n".join(own) for name, own in LISTS.items()},
    ),
    "txt apart": ("texts", {f"texts/{name}.txt": "\ufeff" + "\r\n".join(own) for name, own in LISTS.items()}),
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, content):
    for path, part in (content if isinstance(content, dict) else {name: content}).items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(part if isinstance(part, bytes) else part.encode())
    return Path(name)


def photos(*names, folder="photos"):
    return find_pictures([saved(folder, {f"{folder}/{name}": b"picture" for name in names})])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_captions(layout, caplog):
    pictures, path = photos(*NAMES.values()), saved(*LAYOUTS[layout])
    table, warnings = read_references(path, pictures)
    assert table.rows() == [(*row, None, None) for row in ROWS]
    assert warnings == caplog.messages == []
    assert read_captions(path) == [caption for _, caption in ROWS]


def test_corrections_and_ratings_come_in_these_formats_too():
    pictures = photos("9.jpg")
    fixes = saved("a.xlsx", workbook(fixes=[("image", "description"), ("9.jpg", "A cow")]))
    assert read_corrections(fixes, pictures, ["description"])[0].rows() == [("9.jpg", "description", "A cow")]
    rated = saved("a.json", '[{"image_id": 9, "caption": "Moo", "score": 1.5}]')
    assert read_ratings(rated, pictures)[0].select("image_id", "score").rows() == [("9.jpg", 1.5)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("7", "a/007.jpg"),
        ("7.0", "a/007.jpg"),
        ("A/cat", "a/cat.png"),
        ("8", None),
        ("twin", None),
        ("cat", None),
        ("None", None),
    ],
)
def test_a_stem_or_a_number_must_mean_one_picture(typed, meant):
    pictures = photos("a/007.jpg", "a/8.jpg", "b/08.jpg", "a/cat.png", "twin.jpg", "twin.png")
    assert match_names([typed], pictures).get(typed) == meant


def test_an_image_folder_names_pictures_from_its_metadata_and_splits_by_folder():
    pictures = photos("1.png", "set/train/1.png", "set/test/1.png")
    for split in ("train", "test"):
        saved(f"photos/set/{split}/metadata.csv", f"file_name,text\n1.png,To {split}\n")
    assert read_references("photos/set", pictures)[0].rows() == [
        ("set/test/1.png", "To test", None, "test"),
        ("set/train/1.png", "To train", None, "train"),
    ]
    assert read_references("photos/set/test/metadata.csv", pictures)[0]["image_id"].item() == "set/test/1.png"


def test_a_folder_of_captions_is_watched():
    photos("a.jpg")
    digests = set()
    for text in ("One", "Another"):
        saved("photos/a.txt", text)
        digests |= {Tracked.of(Path("photos")).sha256 for _ in range(2)}
    assert len(digests) == 2


def test_excel_cells_read_as_they_are_shown():
    cells = [7, 0.1 + 0.2, True, "two_x000D_\nlines", "'=1+1", "=1+1", "=T(0)"]
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[("caption",), *zip(cells)])))
    book["a"]["A2"].number_format = "000"
    book.save(file := io.BytesIO())
    content = with_sheet_edited(file.getvalue(), b"<f>1+1</f><v />", b"<f>1+1</f><v>2</v>")
    content = with_sheet_edited(content, b'"A8"><f>T(0)</f>', b'"A8" t="str"><f>T(0)</f>')
    assert read_captions(saved("a.xlsx", content)) == ["007", "0.3", "TRUE", "two\nlines", "=1+1", "2"]


def zip_claiming(size):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.infolist()[0].file_size = size
    return file.getvalue()


def under_a_header(caption):
    return workbook(a=[("image", "caption"), (), ("a.jpg", caption)])


FAULTS = {
    "cut workbook": ("a.xlsx", PLAIN_BOOK[:-200], "is not a whole .xlsx workbook"),
    "damaged sheet": ("a.xlsx", with_sheet_edited(PLAIN_BOOK, b"</sheetData>", b""), "not a whole .xlsx"),
    "zip bomb": ("a.xlsx", zip_claiming(MAX_TABLE_BYTES + 1), "limit for a table is 1 GB, unzipped"),
    "a login page": ("a.xlsx", "<html>\nSign in\n</html>", "is not a whole .xlsx workbook"),
    "lfs": (
        "a.jsonl",
        "version https://git-lfs.github.com/spec/v1\nsize 1\n",
        "not downloaded.*git lfs pull",
    ),
    "gzip": ("a.jsonl.gz", gzip.compress(METADATA.encode()), "is compressed"),
    "xls": ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(99), "old .xls file, or has a password"),
    "two sheets": ("a.xlsx", workbook(**dict.fromkeys("ab", (("image", "caption"),))), "sheets 'a' and 'b'"),
    "misspelt": ("a.xlsx", workbook(a=[("image", "captoin")]), "did you mean caption for 'captoin'"),
    "date": (
        "a.xlsx",
        under_a_header(datetime.date(2020, 1, 2)),
        "line 3: caption has been turned into a date",
    ),
    "formula": ("a.xlsx", under_a_header("=oops"), "line 3: caption is a formula that was never computed"),
    "cut json": ("a.json", json.dumps(RESULTS, indent=1)[:-9], "line 12: the JSON .* is cut short"),
    "deep json": ("a.json", "[" * 100_000, "the JSON has a syntax error"),
    "no objects": ("a.json", '{"annotations": [1]}', "is not a JSON table"),
    "boxes": ("a.json", '{"annotations": [{"image_id": 1, "bbox": []}]}', "column.* image, caption"),
    "cut tokens": ("a.txt", "a.jpg#0\tOne\na.jp", "line 2: a token file needs"),
    "no captions": ("photos", {"photos/a.jpg": "x", "photos/notes.txt": "x"}, "holds no metadata.jsonl"),
    "bad metadata": (
        "photos",
        {"photos/metadata.jsonl": METADATA[:-9]},
        "metadata.jsonl, line 3: JSON Lines",
    ),
    "bad txt": ("texts", {"texts/a.txt": b"caf\xe9"}, "a.txt is not UTF-8"),
    "txt in the cloud": ("texts", {"texts/.a.txt.icloud": b""}, "a.txt is not downloaded"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_damaged_file_gets_one_line(fault):
    name, content, message = FAULTS[fault]
    with pytest.raises(WisecrackError, match=rf"^{name}.*\Z") as caught:
        read_table(saved(name, content), ["image", "caption"])
    caught.match(message)


@pytest.mark.parametrize("name", ["a.json", "a.xlsx", "a.token", "texts/a.txt", "texts/metadata.jsonl"])
def test_an_oversized_file_gets_one_line(name):
    with saved(name, "").open("wb") as file:
        file.truncate(MAX_TABLE_BYTES + 1)
    with pytest.raises(WisecrackError, match=f"^{name} is too large: the limit for a table is 1 GB$"):
        read_captions(name.partition("/")[0])


@pytest.mark.parametrize(
    "line",
    [
        *("a.jpg,One", "trip/a.PNG: One", "a.jpg#0 One", "139\tOne", "139,One", "One;a.jpg", "x7\tOne\t2"),
        *("139 A cow", "1. a cow", "1000268201_693b08cb0e a cow"),
    ],
)
def test_names_and_ids_are_never_taken_for_words(line):
    with pytest.raises(WisecrackError, match="line 2: a file name, an id or a tab is no part of a caption"):
        read_captions(saved("a.txt", f"Title\n{line}\n{line}\n"))


def test_a_caption_may_mention_a_file_or_start_with_a_number():
    captions = ["final_v2.jpg, at last", "1,000 reasons", "#1 dad", "2 dogs", "3 men", "5 PM at last"]
    assert read_captions(saved("a.txt", "\n".join(captions))) == captions
