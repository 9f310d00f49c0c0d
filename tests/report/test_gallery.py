import base64
import gzip
import io
import json
import re
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from report.gallery_samples import MARKUP, comparison, differences, draw, frame, image_row, one_method
from wisecrack.report.gallery import write_gallery
from wisecrack.report.gallery_finding import finding
from wisecrack.report.gallery_plot import interval_plot, round_ticks
from wisecrack.report.gallery_records import without_folders
from wisecrack.report.openings import Opening, repeated_openings


class Page:
    def __init__(self, folder, run):
        write_gallery(folder / "gallery.html", **run)
        self.html = (folder / "gallery.html").read_text(encoding="utf-8")
        self.pictures = json.loads(self.block("data"))["pictures"]
        self.chains = json.loads(gzip.decompress(base64.b64decode(self.block("packed-chains"))))

    def block(self, name):
        return re.search(f'id="{name}">(.*?)</script>', self.html)[1]

    def preview(self, index):
        return base64.b64decode(self.pictures[index]["preview"].partition(",")[2])


def test_the_chain_sets_the_winner_apart_from_the_runners_up(tmp_path):
    chain = Page(tmp_path, comparison(tmp_path)).chains[0][1]
    (resolutions,) = chain["lists"]
    assert (resolutions["name"], resolutions["chosen"]) == ("resolution", "It missed the jump (perhapsy)")
    [(caption, place)] = chain["runnersUp"]
    assert caption == "Udderly lost"
    assert resolutions["texts"][place].startswith("Perhaps the cow")


def test_failures_keep_their_reasons(tmp_path):
    _, fish, torn = Page(tmp_path, comparison(tmp_path)).pictures
    assert [caption["failure"] for caption in fish["captions"]] == [None, "the model refused"]
    assert (torn["failure"], torn["preview"], torn["captions"]) == ("truncated", None, [None, None])


def test_no_absolute_path_reaches_the_page(tmp_path):
    run = comparison(tmp_path)
    simple, chain = run["methods"]
    reason = pl.lit(f"cannot read {tmp_path / 'fish.png'} or '{tmp_path / 'my cache' / 'reply.json'}'")
    run["images"] = run["images"].with_columns(reason=pl.col("path"))
    run["table"] = run["table"].with_columns(model=pl.lit(str(tmp_path / "adapter")))
    run["methods"] = [
        replace(simple, model=str(tmp_path / "adapter")),
        replace(chain, candidates=chain.candidates.with_columns(reason=reason)),
    ]
    page = Page(tmp_path, run)
    assert tmp_path.name not in page.html + json.dumps(page.chains)
    assert "cannot read fish.png or 'reply.json'" in page.chains[1][1]["failures"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/ann/My Models/llava", "llava"),
        (r"no file 'C:\Users\Ann Lee\a.png'", "no file 'a.png'"),
        ("HuggingFaceTB/SmolVLM-500M-Instruct", None),
        ("3 / 20 replies from https://example.org/v1/chat", None),
    ],
)
def test_only_absolute_paths_lose_their_folders(text, shown):
    assert without_folders(text) == (shown or text)


def test_previews_are_upright_and_carry_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "Ann Private"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 0.0)
    photo = draw(tmp_path, "photo.jpg", exif=exif, xmp=b"<x>Ann Private</x>", comment="Ann Private")
    run = one_method(tmp_path, {"a": "Hello"}) | {"images": frame([image_row(photo, "a")])}
    encoded = Page(tmp_path, run).preview(0)
    preview = Image.open(io.BytesIO(encoded))
    assert preview.size == (90, 120)
    assert not preview.getexif()
    assert b"Ann Private" not in encoded


def test_markup_in_any_text_stays_text(tmp_path):
    plain = Page(tmp_path, comparison(tmp_path))
    page = Page(tmp_path, comparison(tmp_path, extra=MARKUP))
    for opener in ("<script", "</script", "<!--", "<img"):
        assert page.html.count(opener) == plain.html.count(opener)
    assert page.pictures[0]["captions"][0]["text"] == f"When you moo{MARKUP}"


def test_an_unchanged_picture_is_not_read_again(tmp_path):
    run = one_method(tmp_path, {"a": "Hello"})
    first = Page(tmp_path, run)
    (tmp_path / "only.png").unlink()
    assert Page(tmp_path, run).html == first.html


def test_a_picture_lost_since_the_run_keeps_its_caption(tmp_path):
    run = one_method(tmp_path, {"a": "Hello"})
    (tmp_path / "only.png").unlink()
    [picture] = Page(tmp_path, run).pictures
    assert picture["failure"].startswith("unreadable")
    assert picture["captions"][0]["text"] == "Hello"


@pytest.mark.parametrize(("count", "side"), [(1, 1600), (400, 640), (2000, 384), (5000, 160)])
def test_previews_shrink_as_the_pictures_multiply(tmp_path, count, side):
    run = one_method(tmp_path, dict.fromkeys(map(str, range(count)), "Hello"), size=(2000, 100))
    assert Image.open(io.BytesIO(Page(tmp_path, run).preview(0))).width == side


def test_the_summary_draws_what_was_measured_and_no_more(tmp_path):
    html = Page(tmp_path, comparison(tmp_path)).html
    assert html.count('class="panel"') == 1
    assert html.count('class="interval"') == 1
    assert "0.700 to 0.900" in html
    assert "When you…" in html
    assert html.index("<mark>perhaps") < html.index("<mark>dreaming")


def test_the_plot_places_values_on_its_axis():
    [panel] = interval_plot([{"div1": 0.25, "div1_low": 0.1, "div1_high": 0.9}, {"div1": None}])
    assert panel.ticks == [0, 0.5, 1]
    assert panel.x(0.25) == "25.0%"
    assert panel.marks[1] is None


def scored(pictures=12):
    values = {"simple": 0.5, "a": 0.7, "b": 0.6}
    return [
        {"method": name, "label": name.title(), "n_images": pictures}
        | dict.fromkeys(["grounding", "self_cider", "mbleu"], value)
        for name, value in values.items()
    ]


UP, DOWN, EITHER = (0.1, 0.3), (-0.3, -0.1), (-0.1, 0.3)


@pytest.mark.parametrize(
    ("a", "b", "headline", "said"),
    [
        ((EITHER, EITHER), (EITHER, EITHER), "No clear winner", "no method can be told apart from Simple"),
        (
            (UP, EITHER),
            (EITHER, DOWN),
            "A scores better than Simple",
            "On fit, A is clearly ahead of Simple.",
        ),
        ((UP, DOWN), (EITHER, EITHER), "No clear winner", "ahead of Simple, and A is clearly behind it"),
        ((UP, UP), (EITHER, UP), "2 methods score better than Simple", "not tested against each other"),
        (((0.2, 0.2), (0, 0.1)), ((1e-9, 2e-9), (0, 0)), "No clear winner", "On fit, no method can be told"),
    ],
)
def test_only_a_paired_difference_makes_a_winner(a, b, headline, said):
    a, b = (dict(zip(["grounding", "self_cider"], each, strict=True)) for each in (a, b))
    found = finding(scored(), interval_plot(scored(), differences(a=a, b=b).to_dicts()))
    assert found.headline == headline
    assert said in " ".join(found.results)


def test_without_paired_differences_there_is_no_winner():
    rows = scored(1500)
    found = finding(rows, interval_plot(rows))
    assert found.headline == "These scores name no winner"
    assert "rests on 1,500 pictures" in " ".join(found.doubts)
    assert finding(rows[:1], interval_plot(rows[:1])).headline == "One method, so nothing to compare"
    assert finding(rows, []).headline == "Nothing could be scored"


def test_where_lower_is_better_the_lowest_leads():
    *_, mbleu = interval_plot(scored(), differences(a={"mbleu": UP}, b={"mbleu": DOWN}).to_dicts())
    assert mbleu.ranking == [0, 2, 1]
    assert [mark.standing for mark in mbleu.marks] == ["baseline", "behind", "ahead"]


@given(st.floats(-1, 100), st.floats(0, 100))
def test_a_few_ticks_span_any_range(low, width):
    ticks = round_ticks(low, low + width)
    assert 2 <= len(set(ticks)) == len(ticks) <= 4
    assert ticks[0] - 1e-9 <= low <= low + width <= ticks[-1] + 1e-9


def test_openings_run_as_long_as_the_captions_agree():
    captions = ["I'm late", "“When you finally win”", "when you finally, lose", "I’m late again", "Moo", ""]
    captions += ["When you finally nap", "Just once"]
    assert repeated_openings(captions) == [
        Opening("When you finally", 3, 3 / 8),
        Opening("I'm late", 2, 2 / 8),
    ]


def test_openings_need_no_spaces():
    assert repeated_openings(["当你发现周一", "当你发现猫", "牛"]) == [Opening("当你发现", 2, 2 / 3)]


def test_the_summary_quotes_nothing_that_is_hidden(tmp_path):
    captions = {"a": "Vile words one", "b": "Vile words two", "c": "Kind words one", "d": "Kind words two"}
    run = one_method(tmp_path, captions) | {"penalty_words": {"perhaps": 0.9, "swearword": 0.8}}

    page = Page(tmp_path, run | {"hidden": {captions["a"], captions["b"], "swearword"}})

    assert re.findall(r"<bdi>(.*?)…</bdi>&nbsp;<small>(.*?)<", page.html) == [("Kind words", "50%")]
    assert ("perhaps" in page.html, "swearword" in page.html) == (True, False)
