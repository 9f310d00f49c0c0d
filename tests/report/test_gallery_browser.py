import csv

import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

from browsers import everywhere
from report.gallery_samples import MARKUP, comparison, one_method
from wisecrack.data.picture_tables import read_corrections
from wisecrack.report.gallery import write_gallery

pytestmark = pytest.mark.slow


@pytest.fixture
def show(device, tmp_path):
    """Opens a run's gallery, and fails the test on any request, console message or script error."""
    path = tmp_path / "gallery.html"
    page = device.new_context().new_page()
    noise = []
    page.on("console", lambda event: noise.append(event))
    page.on("pageerror", lambda event: noise.append(event))
    page.on(
        "request", lambda request: request.url.startswith(("data:", path.as_uri())) or noise.append(request)
    )

    def show(run):
        write_gallery(path, **run)
        page.goto(path.as_uri())
        return page

    yield show
    page.context.close()
    assert noise == []


@everywhere
def test_a_caption_opens_its_chain(show, tmp_path):
    page = show(comparison(tmp_path))
    page.get_by_text("One small step for cow").click()
    chain = page.get_by_role("dialog")
    expect(chain.locator("#scene p")).to_have_text(["A cow on the moon", "No grass grows there"])
    expect(chain.locator("mark")).to_have_text(["Perhaps", "DREAMING"])
    expect(chain.locator("li:has(.tag)")).to_contain_text("It missed the jump")
    expect(chain.locator(".runners-up .caption")).to_have_text(["Udderly lost"])
    chain.get_by_label("Method").select_option(label="Simple prompt")
    expect(chain.locator(".caption")).to_have_text(["When you moo"])


def test_the_keyboard_walks_through_the_failures(show, tmp_path):
    page = show(comparison(tmp_path))
    opener = page.locator(".caption-row").nth(1)
    opener.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    for reason in ("the model refused", "truncated"):
        page.keyboard.press("ArrowRight")
        expect(page.locator("dialog .failure")).to_have_text([f"Failed: {reason}"])
        expect(page.locator("#save")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_search_covers_names_captions_and_chains(show, tmp_path):
    page = show(comparison(tmp_path))
    for query, names in [
        ("TORN", ["torn.jpg"]),
        ("you when", ["cow.png", "fish.png"]),
        ('"you when"', []),
        ("(perhapsy", ["cow.png"]),
        ("dry swim", ["fish.png"]),
        (".*", []),
        ("udderly", ["cow.png"]),
    ]:
        page.get_by_label("Search").fill(query)
        expect(page.locator(".card footer bdi")).to_have_text(names)
    page.get_by_text("Runner-up: Udderly lost").click()
    expect(page.locator("#chain-caption")).to_have_text("One small step for cow")


def test_filters_keep_the_failures_or_one_method(show, tmp_path):
    page = show(comparison(tmp_path))
    page.get_by_text("2 failed").click()
    expect(page.locator(".card footer bdi")).to_have_text(["fish.png", "torn.jpg"])
    page.locator("#shown-method").select_option(label="Simple prompt")
    expect(page.locator(".card footer bdi")).to_have_text(["torn.jpg"])


def test_markup_stays_text(show, tmp_path):
    page = show(comparison(tmp_path, extra=MARKUP))
    page.get_by_text(f"One small step for cow{MARKUP}").click()
    expect(page.locator("#chain-name")).to_have_text(f"cow.png{MARKUP}")
    expect(page.locator("dialog li").first).to_contain_text(MARKUP)
    expect(page.locator("script")).to_have_count(3)
    expect(page.locator("img:not([src^='data:'])")).to_have_count(0)


@pytest.mark.parametrize("width", [320, 800, 1100])
def test_nothing_scrolls_sideways(show, tmp_path, width):
    page = show(comparison(tmp_path, extra="W" * 150))
    page.set_viewport_size({"width": width, "height": 700})
    overflow = "node => node.scrollWidth - node.clientWidth"
    page.get_by_text("The table").click()
    assert page.locator("html").evaluate(overflow) == 0
    page.get_by_text("One small step for cow").click()
    page.get_by_text("Correct it").click()
    assert page.locator("#chain-body").evaluate(overflow) == 0


@pytest.mark.parametrize(
    "caption",
    ["So many words. " * 40, "W" * 300, "月の上の牛、" * 40, "one\ntwo\nthree"],
    ids=["long caption", "long word", "no spaces", "line breaks"],
)
def test_a_saved_picture_holds_its_whole_caption(show, device, tmp_path, caption):
    page = show(one_method(tmp_path, {"../trip: <1>/café?.HEIC": caption}, size=(800, 600)))
    download = device.download(page.get_by_role("button", name="Save with"))
    assert download.name == "trip-1-café-captioned.jpg"
    saved = Image.open(download)
    assert saved.getpixel((400, 300)) == pytest.approx((0, 128, 128), abs=4)
    band = ImageOps.invert(saved.crop((0, 610, saved.width, saved.height)).convert("L"))
    left, top, right, bottom = band.point(lambda ink: ink > 64).getbbox()
    assert 20 < left < right < band.width - 20
    assert 100 < bottom - top < band.height - 20


@everywhere
def test_corrections_download_as_a_table_safe_for_spreadsheets(show, device, tmp_path):
    page = show(comparison(tmp_path))
    page.get_by_text("One small step for cow").click()
    page.get_by_text("Correct it").click()
    page.get_by_label("Description").fill('=1+1, a "café"\non the moon')
    page.get_by_label("Next picture").click()
    expect(page.get_by_label("Description")).to_have_value("A fish")
    download = device.download(page.get_by_text("Download corrections.csv"))
    with download.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["image", "description", "incongruity"],
            ["cow.png", '\'=1+1, a "café"\non the moon', "No grass grows there"],
            ["fish.png", "A fish", "It is dry"],
        ]
    pictures = {name: tmp_path / name for name in ("cow.png", "fish.png")}
    corrections, _ = read_corrections(download, pictures, ["description"])
    assert corrections["text"].to_list() == ['=1+1, a "café"\non the moon', "A fish"]


def test_two_thousand_pictures_are_drawn_a_page_at_a_time(show, tmp_path):
    page = show(one_method(tmp_path, {f"{n:04}.png": f"Joke {n}" for n in range(2000)}))
    expect(page.locator("img")).to_have_count(24)
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.locator(".card")).to_have_count(24)
    expect(page.locator(".card").first).to_contain_text("Joke 24")
    page.get_by_label("Search").fill("1999")
    expect(page.locator(".card .caption")).to_have_text(["Joke 1999"])


FLAGGED = {"One small step for cow", "A cow on the moon", "It missed the jump (perhapsy)", "Udderly lost"}


def test_a_flagged_text_shows_only_after_a_click(show, tmp_path):
    page = show(comparison(tmp_path) | {"hidden": FLAGGED})
    row, chain = page.locator(".caption-row").nth(1), page.get_by_role("dialog")
    page.get_by_role("button", name="Why?").first.click()
    expect(chain.locator(".veil")).to_have_count(len(FLAGGED))
    expect(chain.get_by_role("button", name="Save")).to_have_count(0)
    on_page = page.locator("main").inner_html() + chain.inner_html()
    assert [text for text in FLAGGED if text in on_page] == []
    expect(chain.locator("textarea").first).to_have_value("")

    chain.locator("#scene .veil").click()
    expect(chain.locator("#scene p")).to_have_text(["A cow on the moon", "No grass grows there"])
    expect(chain.locator(".veil")).to_have_count(len(FLAGGED) - 1)
    page.keyboard.press("Escape")
    row.press("Enter")
    expect(row).to_contain_text("One small step for cow")
    expect(row).to_be_focused()
    expect(chain).to_be_hidden()


@pytest.mark.parametrize("word", ["small", "moon", "jump", "udderly"])
def test_the_search_finds_a_flagged_text_only_once_it_is_shown(show, tmp_path, word):
    page = show(comparison(tmp_path) | {"hidden": FLAGGED})
    page.get_by_role("searchbox").fill(word)
    expect(page.locator(".card")).to_have_count(0)
    page.get_by_role("button", name="Show hidden texts").click()
    expect(page.locator(".card")).to_contain_text(word, ignore_case=True)
