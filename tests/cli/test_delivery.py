from pathlib import Path

import polars as pl
import pytest

from wisecrack.cli.delivery import Delivery


@pytest.fixture
def hand_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("made").mkdir()

    def run(pictures, caption, out=None):
        Path(pictures).mkdir(exist_ok=True)
        pl.DataFrame({"caption": [caption]}).write_parquet("made/captions.parquet")
        for name in ("captions.csv", "gallery.html"):
            Path("made", name).write_text(caption)
        Delivery([Path(pictures)], "humor", out and Path(out), Path("cache")).hand_over(Path("made"))
        return {str(path.parent): path.read_text() for path in Path().glob("[ow]*/**/gallery.html")}

    return run


def test_the_default_output_loses_no_result(hand_over):
    for pictures, caption in [("cats", "a"), ("dogs", "b"), ("cats", "a"), ("dogs", "c"), ("dogs", "d")]:
        found = hand_over(pictures, caption)

    assert found == {
        "wisecrack-captions": "a",
        "wisecrack-captions-2": "d",
        "wisecrack-captions-2/earlier/1": "b",
        "wisecrack-captions-2/earlier/2": "c",
    }


def test_a_named_folder_is_replaced(hand_over):
    hand_over("cats", "a", "out")

    assert hand_over("dogs", "b", "out") == {"out": "b"}


def test_the_default_folder_is_theirs_who_last_named_it(hand_over):
    hand_over("cats", "a")
    hand_over("dogs", "b", "wisecrack-captions")

    assert hand_over("cats", "a") == {"wisecrack-captions": "b", "wisecrack-captions-2": "a"}
