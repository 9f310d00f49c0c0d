import polars as pl
import pytest
from pydantic import ValidationError

from drawing import draw_blocks
from loopback_sources import rated_contest, serve_sources, zipped
from wisecrack.data.job import Job
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.data.store import file_digest
from wisecrack.datasets.settings import Sources
from wisecrack.errors import WisecrackError
from wisecrack.ranking import steps
from wisecrack.ranking.crowd.ratings import COLUMNS
from wisecrack.ranking.crowd.settings import RankerSettings


@pytest.fixture
def run(tmp_path):
    """Runs the step on a table's text, or else on a download."""
    for number in (7, 8):
        draw_blocks(tmp_path / "pictures" / f"{number}.png", number)

    def run(text=None, **sources):
        table, out = tmp_path / "table.csv", tmp_path / "ratings.parquet"
        table.write_text(text or "", encoding="utf-8")
        job = Job("ratings", {}, "", tmp_path / "cache", {}, {"table": str(out)})
        steps.ratings(
            job, text and Tracked.of(table), PictureSource([tmp_path / "pictures"], []), Sources(**sources)
        )
        return pl.read_parquet(out)

    return run


@pytest.fixture
def server(tmp_path):
    with serve_sources(tmp_path) as server:
        server.config["attempts"] = 1
        yield server


@pytest.mark.parametrize(
    "text",
    [
        "image,caption,score\n7.png,Meh,1.5\n7.png,Ha,2.5\n7.png,Unrated,\n8.png,Hm,1\n",
        "\ufeffScore;Image;Caption\r\n1,5;7.png;Meh\r\n2,5;7.png;Ha\r\n1;8.png;Hm\r\n",
        "contest,rank,caption,score,votes\n7,2,Meh,1.5,9\n7,1.0,Ha,2.5,9\n8,1,Hm,1,9\n",
    ],
)
def test_each_layout_gives_the_same_ratings(run, tmp_path, text):
    ratings = run(text)
    assert ratings.columns == list(COLUMNS)
    expected = [("7.png", 1, "Ha", 2.5), ("7.png", 2, "Meh", 1.5), ("8.png", 1, "Hm", 1.0)]
    assert ratings.drop("path", "sha256").rows() == expected
    assert ratings["sha256"][0] == file_digest(tmp_path / "pictures" / "7.png")


def test_missing_and_damaged_pictures_are_left_out_with_a_warning(run, tmp_path, caplog):
    (tmp_path / "pictures" / "8.png").write_bytes(b"no picture")
    ratings = run("contest,rank,caption,score\n7,1000,A,1\n8,1,B,1\n9,1,C,1\n")
    assert ratings.select("image_id", "rank").rows() == [("7.png", 1000)]
    assert "'9'" in caplog.text
    assert "8.png" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,caption\n7.png,A\n", "caption, score"),
        ("caption,score\nA,1\n", "an image, or with a contest"),
        ("image,caption,score\n7.png,A,\n", "no row has"),
        ("contest,rank,caption,score\n9,1,A,1\n", "no row has"),
        ("contest,rank,caption,score\n7,1,A,1\n7,0,B,1\n", "line 3"),
        ("contest,rank,caption,score\n7,1,A,high\n", "line 2"),
    ],
)
def test_a_bad_table_is_refused(run, text, message):
    with pytest.raises(WisecrackError, match=message):
        run(text)


def test_the_public_ratings_are_downloaded_once(run, server):
    ratings = run(**server.config)
    assert ratings["image_id"].unique(maintain_order=True).to_list() == [f"{n}.jpg" for n in range(900, 904)]
    assert ratings["rank"].to_list() == [*range(1, 25)] * 4
    assert run(**server.config).equals(ratings)
    assert server.paths() == ["/ratings.zip"]


def test_the_repository_s_traps_are_avoided(run, server):
    decoy = "caption,score\n" + "Decoy,3\n" * 500
    flawed = b"score,caption\n1.5,Caf\xe9\n,Unrated\n1.2,\n2,Best\n"
    files = rated_contest(560) | rated_contest(591)
    files |= {
        "api/contests/summaries/560_summary_KLUCB.csv": flawed,
        "api/contests/summaries/560_summary_KLUCB_original.csv": decoy,
        "api/contests/summaries/560_summary_RoundRobin.csv": decoy,
        "api/contests/summaries/560-round2_summary_KLUCB.csv": "caption,score\nDecoy,3\n",
        "api/contests/summaries/561_summary_KLUCB.csv": decoy,  # has no picture
    }
    server.files["/ratings.zip"] = zipped(files)
    assert run(**server.config)["caption"].to_list() == ["Best", "Caf\ufffd"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"plain text", "not a zip archive"),
        (zipped({"README.md": "Moved."}), "holds no contest"),
        (
            zipped(rated_contest(5) | {"api/contests/summaries/5_summary_KLUCB.csv": "a\n1\n"}),
            "cannot unpack",
        ),
    ],
    ids=["text", "empty", "columns"],
)
def test_a_wrong_archive_is_refused(run, server, content, message):
    server.files["/ratings.zip"] = content
    with pytest.raises(WisecrackError, match=message):
        run(**server.config)


def test_settings(tmp_path):
    good = {"ratings": "download", "pictures": None, "encoder": "mpnet"}
    assert RankerSettings(**good).ratings == "download"
    assert RankerSettings(**good | {"ratings": __file__}).ratings.is_file()
    for bad in ({"ratings": tmp_path}, {"pictures": __file__}, {"encoder": "../a"}):
        with pytest.raises(ValidationError):
            RankerSettings(**good | bad)
