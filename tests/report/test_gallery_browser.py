import csv
import re
from dataclasses import replace

import polars as pl
import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

from browsers import everywhere, warns_before_leaving, without_storage
from report.gallery_samples import MARKUP, comparison, differences, frame, one_method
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

    def show(run, prepare=lambda context: None):
        write_gallery(path, **run)
        prepare(page.context)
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
        expect(page.locator("dialog .failure:visible")).to_have_text([f"Failed: {reason}"])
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


@everywhere
def test_search_puts_whole_words_first_ignores_accents_and_marks_what_it_found(show, tmp_path):
    captions = {
        "a": "On vacation",
        "b": "A catalogue",
        "c": "The Cat is naïve",
        "d": "Naive cafe\u0301s",
        "e": "が",
    }
    page = show(one_method(tmp_path, captions))
    for query, names, marked in [
        ("cat", ["c", "b", "a"], ["Cat", "cat", "cat"]),
        ("naive", ["c", "d"], ["naïve", "Naive"]),
        ("NAÏVE cafe", ["d"], ["Naive", "café"]),
        ("か", [], []),
        ('"cat is" the', ["c"], ["The", "Cat is"]),
    ]:
        page.get_by_label("Search").fill(query)
        expect(page.locator(".card footer bdi")).to_have_text(names)
        expect(page.locator(".card mark")).to_have_text(marked)
    expect(page.locator(".card .caption")).to_have_text(captions["c"])


@everywhere
def test_after_a_search_why_explains_and_saves_the_caption_that_matched(show, device, tmp_path):
    page = show(comparison(tmp_path))
    for query, caption, behind, saved in [
        ('"you moo"', "When you moo", [], "cow-when-you-moo-"),
        ("udderly", "Udderly lost", ["Perhaps the cow"], "cow-udderly-lost-"),
        ("jump", "One small step for cow", ["It missed the jump"], "cow-one-small-step-for-cow-"),
    ]:
        page.get_by_label("Search").fill(query)
        found = re.compile(query.strip('"'), re.IGNORECASE)
        expect(page.locator(".card mark")).to_have_text([found])
        page.get_by_role("button", name="Why?").click()
        expect(page.locator("#chain-caption")).to_have_text(caption)
        expect(page.locator("dialog li:has(.tag)")).to_have_text([*map(re.compile, behind)])
        expect(page.locator("dialog mark.found")).to_have_text([found])
        assert device.download(page.locator("#save")).name.startswith(saved)
        page.get_by_role("button", name="Close").click()

    page.get_by_label("Search").fill("udderly")
    page.locator("#shown-method").select_option(label="IRCoT + logit bias")
    assert device.download(page.locator(".card").get_by_text("Save")).name.startswith("cow-udderly-lost-")


def test_of_methods_that_share_a_step_why_takes_the_one_with_all_the_words(show, tmp_path):
    run = comparison(tmp_path)
    _, chain = run["methods"]
    other = replace(chain, captions=chain.captions.with_columns(caption=pl.lit("Low gravity")))
    page = show(run | {"methods": [chain, other]})
    page.get_by_label("Search").fill("grass gravity")
    expect(page.locator(".card")).to_have_count(1)
    page.get_by_role("button", name="Why?").click()
    expect(page.locator("#chain-caption")).to_have_text("Low gravity")


def test_captions_that_begin_alike_save_under_their_own_names(show, device, tmp_path):
    run, start = comparison(tmp_path), "When you finally get to the moon and "
    simple, chain = run["methods"]
    longer = {
        name: getattr(chain, name).with_columns(caption=start + pl.col("caption"))
        for name in ("captions", "candidates")
    }
    page = show(run | {"methods": [simple, replace(chain, **longer)]})
    page.get_by_role("button", name="Why?").first.click()
    first, second = (device.download(page.locator(button)).name for button in ("#save", ".runners-up button"))
    assert first != second


def test_a_caption_shows_no_other_methods_steps_as_its_own(show, tmp_path):
    run = comparison(tmp_path)
    simple, chain = run["methods"]
    pool = replace(chain, label="Pooled", candidates=chain.candidates.with_columns(source=pl.lit("quip")))
    page = show(run | {"methods": [simple, chain, pool]})
    page.get_by_text("When you moo").click()
    expect(page.locator("#origin")).to_have_text("No earlier step led to this caption.")
    expect(page.locator("dialog section, #correction:visible")).to_have_count(0)
    page.get_by_label("Method of this caption").select_option(label="Pooled")
    expect(page.locator("#origin")).to_contain_text("The method quip wrote this caption")


@everywhere
def test_back_closes_the_dialog_and_forward_or_a_reload_opens_it(show, tmp_path):
    page = show(comparison(tmp_path))
    chain, address = page.get_by_role("dialog"), page.url
    page.get_by_text("When you moo").click()
    page.get_by_label("Next picture").click()
    expect(page.locator("#chain-caption")).to_have_text("When you swim")
    page.evaluate("history.back()")
    expect(chain).to_be_hidden()
    assert page.url == address
    page.evaluate("history.forward()")
    expect(chain).to_be_visible()
    page.reload()
    expect(page.locator("#chain-caption")).to_have_text("When you swim")
    # Closing by the button leaves no entry behind for Back to stumble on.
    page.get_by_role("button", name="Close").click()
    page.get_by_text("When you moo").click()
    expect(chain).to_be_visible()
    page.evaluate("history.back()")
    expect(chain).to_be_hidden()
    assert page.evaluate("history.state") is None


@pytest.mark.parametrize("device", ["sideways", "phone"], indirect=True)
@pytest.mark.parametrize("extra", ["", " and so on" * 30], ids=["short", "long"])
def test_save_is_in_view_on_a_phone(show, tmp_path, extra):
    page = show(comparison(tmp_path, extra))
    page.get_by_text("One small step for cow").tap()
    expect(page.locator("#save")).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 844, "height": 330})
    expect(page.locator("#save")).to_be_in_viewport(ratio=1)


@everywhere
def test_the_summary_says_what_was_found_and_how_sure_that_is(show, tmp_path):
    run = comparison(tmp_path)
    grounding = frame({"grounding": [0.9, 1.0], "grounding_low": [0.8, 1.0], "grounding_high": [0.95, 1.0]})
    run["table"] = run["table"].with_columns(*grounding, n_images=12)
    page = show(run | {"differences": differences(ircot_lb={"grounding": (-0.02, 0.22)})})
    expect(page.locator("#headline")).to_have_text("No clear winner")
    expect(page.locator("#finding")).to_contain_text("no method can be told apart from Simple prompt")
    expect(page.locator("#finding")).to_contain_text("only 12 pictures")
    fit = page.locator(".panel").first
    expect(fit).to_contain_text("Grounding. How often")
    expect(fit.locator(".row:not(.axis)")).to_contain_text(["IRCoT + logit bias", "Simple prompt"])
    expect(fit.locator(".row:has(.hollow)")).to_contain_text(re.compile(r"1\.000\s+unclear"))
    expect(page.locator("#key")).to_contain_text("its score is not certain")
    expect(page.locator("table")).to_contain_text(re.compile(r"1\.000\s+unclear\s+range unknown"))
    page.get_by_text("What the methods are").click()
    expect(page.locator(".glossary dt:visible")).to_have_text(["Simple prompt", "IRCoT", "Bias"])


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
    for fold in ("The table", "What the methods are", "Stock words"):
        page.locator("summary", has_text=fold).click()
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
    assert re.fullmatch(r"trip-1-café-[\w-]{1,30}\.jpg", download.name)
    saved = Image.open(download)
    assert saved.getpixel((400, 300)) == pytest.approx((0, 128, 128), abs=4)
    band = ImageOps.invert(saved.crop((0, 610, saved.width, saved.height)).convert("L"))
    left, top, right, bottom = band.point(lambda ink: ink > 64).getbbox()
    assert 20 < left < right < band.width - 20
    assert 100 < bottom - top < band.height - 20


def correct(page, caption, **texts):
    page.get_by_text(caption).click()
    page.get_by_text("Correct it").click()
    for step, text in texts.items():
        page.get_by_label(step).fill(text)


def corrections(device, page):
    path = device.download(page.get_by_role("dialog").get_by_text("Download corrections.csv"))
    with path.open(encoding="utf-8-sig", newline="") as file:
        return path, list(csv.reader(file))


@everywhere
def test_only_what_changed_is_downloaded_in_a_table_safe_for_spreadsheets(show, device, tmp_path):
    page, typed = show(comparison(tmp_path)), '=1+1, a "café"\non the moon'
    correct(page, "One small step for cow", description=typed)
    page.get_by_label("Next picture").click()
    expect(page.get_by_label("Description")).to_have_value("A fish")
    for text in ("It is wet", "It is dry"):
        page.get_by_label("Incongruity").fill(text)
    path, rows = corrections(device, page)
    assert rows == [["image", "description"], ["cow.png", f"'{typed}"]]
    pictures = {name: tmp_path / name for name in ("cow.png", "fish.png")}
    assert read_corrections(path, pictures, ["description", "incongruity"])[0].rows() == [
        ("cow.png", "description", typed)
    ]


@everywhere
def test_corrections_outlast_the_tab_and_mark_their_pictures(show, tmp_path):
    page = show(comparison(tmp_path))
    correct(page, "One small step for cow", description="A calf")
    page.reload()
    expect(page.get_by_label("Description")).to_have_value("A calf")
    page.evaluate("history.back()")
    expect(page.locator(".card:has(.edited:visible) bdi")).to_have_text(["cow.png"])

    later, address = page.context.new_page(), page.url
    page.close()
    later.goto(address)
    later.get_by_role("button", name="1 edited").click()
    expect(later.locator(".card bdi")).to_have_text(["cow.png"])
    later.get_by_role("button", name="Why?").click()
    expect(later.get_by_label("Description")).to_have_value("A calf")
    later.get_by_role("button", name="Discard").click()
    expect(later.get_by_label("Description")).to_have_value("A cow on the moon")
    expect(later.locator(".edited:visible, .download-corrections:visible")).to_have_count(0)


def test_a_correction_stays_in_the_table_after_the_rerun_that_used_it(show, device, tmp_path):
    run = comparison(tmp_path)
    correct(show(run), "One small step for cow", description="A calf")
    simple, chain = run["methods"]
    scene = chain.scene.with_columns(pl.col("description").replace("A cow on the moon", "A calf"))
    page = show(run | {"methods": [simple, replace(chain, scene=scene)]})
    # The dialog is open again, as after any reload.
    expect(page.locator("#scene p").first).to_have_text("A calf")
    for text in ("A calf!", "A calf"):
        page.get_by_label("Description").fill(text)
    page.get_by_label("Next picture").click()
    page.get_by_label("Incongruity").fill("It walks")
    assert corrections(device, page)[1][1:] == [["cow.png", "A calf", ""], ["fish.png", "", "It walks"]]


def test_without_storage_the_page_warns_until_the_corrections_are_downloaded(show, device, tmp_path):
    page = show(comparison(tmp_path), without_storage)
    correct(page, "One small step for cow", description="A calf")
    expect(page.get_by_role("alert")).to_contain_text("cannot keep your edits")
    assert warns_before_leaving(page)
    assert corrections(device, page)[1][1:] == [["cow.png", "A calf"]]
    assert not warns_before_leaving(page)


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
