import unicodedata

import polars as pl
import pytest

from wisecrack.data.folders import find_pictures
from wisecrack.data.picture_names import match_names
from wisecrack.data.picture_tables import read_corrections, read_references
from wisecrack.data.tables import write_csv
from wisecrack.errors import WisecrackError

STEPS = ["description", "incongruity"]
DECOMPOSED = unicodedata.normalize("NFD", "café.jpg")


@pytest.fixture
def pictures(tmp_path):
    names = ["a.jpg", "b.jpg", "trip/a.jpg", "Twin.jpg", "twin.jpg", DECOMPOSED, "=1+1.png"]
    return {name: tmp_path / "photos" / name for name in names}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a.jpg", "a.jpg"),
        ("./a.jpg", "a.jpg"),
        (r".\trip\a.jpg", "trip/a.jpg"),
        ("photos/trip/a.jpg", "trip/a.jpg"),
        ("../photos/a.jpg", "a.jpg"),
        ("{here}/photos/trip/a.jpg", "trip/a.jpg"),
        (r"C:\Users\Ann\Photos\trip\A.JPG", "trip/a.jpg"),
        ("café.jpg", DECOMPOSED),
        ("CAFÉ.JPG", DECOMPOSED),
        ("./Twin.jpg", "Twin.jpg"),
        ("TWIN.jpg", None),
        ("party/a.jpg", None),
        ("last year/photos/a.jpg", None),
        ("/elsewhere/a.jpg", None),
        ("a.png", None),
        (".", None),
    ],
)
def test_names_as_people_type_them(tmp_path, pictures, typed, meant):
    typed = typed.format(here=tmp_path)
    assert match_names([typed], pictures).get(typed) == meant


def test_an_absolute_path_that_exists_must_be_the_same_file(tmp_path):
    for folder in ("new/photos", "old/photos"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.jpg").touch()
    (tmp_path / "link").symlink_to("new/photos")
    linked, other = str(tmp_path / "link/a.jpg"), str(tmp_path / "old/photos/a.jpg")
    assert match_names([linked, other], find_pictures([tmp_path / "new/photos"])) == {linked: "a.jpg"}


def test_references(saved, pictures):
    text = "image;caption;score;split\nb.jpg;One;1,5;Train\nA.jpg;Two;NA;VALIDATION\na.jpg;;;test\nb.jpg;;;\n"
    table, warnings = read_references(saved(text), pictures)
    assert table.columns == ["image_id", "caption", "score", "split"]
    assert table.rows() == [
        ("b.jpg", "One", 1.5, "train"),
        ("a.jpg", "Two", None, "dev"),
        ("a.jpg", None, None, "test"),
    ]
    assert warnings == []


def test_references_without_scores_or_splits(saved, pictures):
    table, _ = read_references(saved("image,caption\na.jpg,One\n"), pictures)
    assert table.dtypes == [pl.String, pl.String, pl.Float64, pl.String]
    assert table.rows() == [("a.jpg", "One", None, None)]


def with_scores(*scores):
    return "image;caption;score\n" + "".join(f"a.jpg;One;{score}\n" for score in scores)


@pytest.mark.parametrize(
    ("written", "scores"),
    [
        (["1.952", "2", "-1e-2", "nan"], [1.952, 2, -0.01, None]),
        (["1,952", "2", "1,5"], [1.952, 2, 1.5]),
        (["1,952", "1,837", ""], [1.952, 1.837, None]),
        (["1,250.5", "1.250,5", "1\xa0250", "−3"], [1250.5, 1250.5, 1250, -3]),
    ],
)
def test_scores(saved, pictures, written, scores):
    assert read_references(saved(with_scores(*written)), pictures)[0]["score"].to_list() == scores


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_scores("1", "funny"), "line 3: score 'funny' is not a number"),
        (with_scores("inf"), "line 2: score 'inf' is not a number"),
        (with_scores("950", "1,200"), "line 3: score '1,200' could be decimals or thousands"),
        (with_scores("1.200", "9,5"), "line 2: score '1.200' could be decimals or thousands"),
        ("image,caption,split\na.jpg,One,holdout\n", "line 2: split 'holdout' is not train, dev or test"),
        ("image,caption\nz.jpg,One\n", "no row names one of the pictures"),
        ("image,caption\n", "no row names one of the pictures"),
    ],
)
def test_bad_references(saved, pictures, text, message):
    with pytest.raises(WisecrackError, match=message):
        read_references(saved(text), pictures)


def test_rows_that_name_no_picture_are_reported(saved, pictures):
    path = saved("image,caption\na.jpg,1\nx.jpg,2\nx.jpg,3\n,4\ny.jpg,5\nz.jpg,6\n")
    table, [warning] = read_references(path, pictures)
    assert table["caption"].to_list() == ["1"]
    assert "left out 5 row(s)" in warning
    assert warning.endswith("'x.jpg' (line 3), '' (line 5), 'y.jpg' (line 6)")


def test_the_contest_captions(shared):
    folder = shared / "data" / "newyorker"
    table, warnings = read_references(folder / "captions.csv", find_pictures([folder / "images"]))
    assert (table["image_id"].n_unique(), table.height, warnings) == (124, 1240, [])
    assert table["score"].is_between(1, 3).all()


def test_corrections_of_one_picture_are_merged(saved, pictures):
    text = "image,description,incongruity\nb.jpg,A dog\na.jpg,,Odd\n./a.jpg,A cat,Odd\ntwin.jpg,,\n"
    table, warnings = read_corrections(saved(text), pictures, STEPS)
    assert (table.columns, warnings) == (["image_id", "step", "text"], [])
    assert sorted(table.rows()) == [
        ("a.jpg", "description", "A cat"),
        ("a.jpg", "incongruity", "Odd"),
        ("b.jpg", "description", "A dog"),
    ]


def test_a_step_with_a_count_takes_several_corrections_in_their_order(saved, pictures):
    table, _ = read_corrections(
        saved("image,Idea\na.jpg,rent\nb.jpg,tax\na.jpg,diet\n"), pictures, STEPS, ["idea"]
    )
    assert table.filter(image_id="a.jpg")["text"].to_list() == ["rent", "diet"]


def test_corrections_copied_from_our_own_csv(tmp_path, pictures):
    write_csv(pl.DataFrame({"image": ["=1+1.png"], "incongruity": ["-40 in July"]}), tmp_path / "table.csv")
    assert read_corrections(tmp_path / "table.csv", pictures, STEPS)[0].rows() == [
        ("=1+1.png", "incongruity", "-40 in July")
    ]


@pytest.mark.parametrize(("rows", "n_warnings"), [("", 0), ("z.jpg,A dog\n", 1)])
def test_corrections_may_correct_nothing(saved, pictures, rows, n_warnings):
    table, warnings = read_corrections(saved(f"image,description\n{rows}"), pictures, STEPS)
    assert (table.height, table.dtypes, len(warnings)) == (0, [pl.String] * 3, n_warnings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,descripton\na.jpg,A dog\n", "did you mean description"),
        (
            "image,description\na.jpg,A dog\nA.JPG,A cat\n",
            "line 3: image 'A.JPG' already has another description",
        ),
    ],
)
def test_bad_corrections(saved, pictures, text, message):
    with pytest.raises(WisecrackError, match=message):
        read_corrections(saved(text), pictures, STEPS)


def test_a_column_of_our_own_results_is_no_near_miss(saved, pictures):
    text = "image,description,reason\na.jpg,A cat,it saw a dog\n"
    assert read_corrections(saved(text), pictures, ["description", "reasoning"])[0]["text"].to_list() == [
        "A cat"
    ]
