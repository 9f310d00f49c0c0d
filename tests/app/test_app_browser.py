"""The app as people use it. WISECRACK_SCREENSHOTS names a folder for a picture of each screen."""

import base64
import os
import threading
import time
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from app.apps import PATIENCE_SECONDS, App, harmless, hosted
from browsers import everywhere
from drawing import draw_blocks
from loopback_server import LoopbackServer
from studies import PROJECT
from wisecrack.captioning.drawing import drawn_file

pytestmark = pytest.mark.slow

SHOTS = os.environ.get("WISECRACK_SCREENSHOTS")
MARKUP = "<img src=x onerror=alert(1)> & {{ so }} on"
AS_EVENT = """([kind, name, content]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.from(atob(content), (each) => each.charCodeAt(0))], name));
  const event = new Event(kind, { bubbles: true, cancelable: true });
  document.body.dispatchEvent(Object.assign(event, { dataTransfer: data, clipboardData: data }));
}"""


@pytest.fixture
def server():
    with LoopbackServer() as server:
        yield server


@pytest.fixture
def app(server, tmp_path):
    with App(tmp_path, hosted(server)) as app:
        yield app


@pytest.fixture
def visit(device, request):
    """Opens a tab. A script error or a breach of the policy fails the test."""
    contexts, noise = [], []

    def visit(url, **options):
        contexts.append(device.new_context(**options))
        page = contexts[-1].new_page()
        page.on(
            "console",
            lambda line: "Content Security" in line.text.replace("-", " ") and noise.append(line.text),
        )
        # Playwright styles a page for a screenshot, which Firefox reports as a breach.
        page.on("pageerror", lambda error: (SHOTS and "style-src" in error.message) or noise.append(error))
        page.goto(url)
        page.shoot = lambda name: shoot(page, f"{name}-{request.node.name.partition('[')[2][:-1]}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert noise == []


@pytest.fixture
def photo(tmp_path):
    """As a phone takes it: large, on its side, and with metadata."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Private Person"
    upright = Image.open(PROJECT / "docs/chelsea.jpg").resize((2400, 1600))
    upright.transpose(Image.Transpose.ROTATE_90).save(path := tmp_path / "my cat.jpg", exif=exif)
    return path


def shoot(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    if SHOTS:
        page.wait_for_timeout(1500)
        # Hiding the caret takes an inline style, which the page's policy forbids.
        page.screenshot(path=Path(SHOTS, f"{name}.png"), caret="initial")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def captions(page):
    return page.locator("#captions .pick span")


def choose(page, *paths):
    page.locator("#files").set_input_files(paths)


def fire(page, kind, path):
    page.evaluate(AS_EVENT, [kind, path.name, base64.b64encode(path.read_bytes()).decode()])


def hold_the_writer(server):
    """Every description is the same, and no caption comes while the event is clear."""
    may_write = threading.Event()

    def says(prompt, luck):
        if "A cat stares." in prompt and "Rating:" not in prompt:
            may_write.wait(PATIENCE_SECONDS)
        return harmless(prompt, luck) or (None if may_write.is_set() else "A cat stares.")

    server.says = says
    return may_write


def saved(app, check):
    """Waits until the server has what the page has sent."""
    for _ in range(300):
        if check(app.pictures()[0]):
            return
        time.sleep(0.1)
    pytest.fail(f"not saved: {app.pictures()[0]}")


@everywhere
def test_from_a_photo_to_a_saved_joke(app, server, visit, device, photo):
    may_write = hold_the_writer(server)
    page = visit(app.url)
    expect(page.get_by_role("heading", name="Drop in a picture")).to_be_visible()
    expect(page.locator("#privacy")).to_have_text(
        "Your pictures and notes are sent to talker-1 on this computer."
    )
    page.shoot("welcome")

    choose(page, photo)
    description = page.get_by_label("What it sees")
    expect(description).to_have_value("A cat stares.")
    expect(page.get_by_text("Thinking of something funny")).to_be_visible()
    expect(captions(page)).to_have_count(0)
    page.shoot("writing")
    may_write.set()
    expect(captions(page)).to_have_count(3)
    expect(page.locator("#drawn")).to_have_attribute(
        "alt", f"my cat.jpg, captioned: {captions(page).first.inner_text()}"
    )
    page.shoot("captions")

    button(page, "More captions").click()
    expect(captions(page)).to_have_count(6)

    description.fill("A tabby wants dinner.")
    page.get_by_label("Who is in it").fill("It is Chelsea's birthday")
    button(page, "Write new captions").click()
    expect(captions(page)).to_have_count(9)
    assert any("A tabby wants dinner. It is Chelsea's birthday." in call.prompt for call in server.calls)

    row, text = page.locator("#captions li").nth(1), "I ordered the fish. That was an hour ago."
    row.get_by_role("button", name="Edit").click()
    row.get_by_role("textbox").fill(text)
    page.shoot("editing")
    row.get_by_role("textbox").press("Enter")
    row.get_by_role("button", name="Star").click()
    button(page, "Meme").click()
    expect(page.locator("#drawn")).to_have_attribute("alt", f"my cat.jpg, captioned: {text}")
    saved(app, lambda picture: picture["layout"] == "meme")

    page.reload()
    expect(row).to_contain_text(f"{text} edited")
    expect(row.get_by_role("button", name="Star")).to_have_attribute("aria-pressed", "true")
    expect(description).to_have_value("A tabby wants dinner.")
    expect(page.get_by_label("Who is in it")).to_have_value("It is Chelsea's birthday")
    page.shoot("meme")

    file = device.download(button(page, "Save"))
    assert (file.name, file.read_bytes()) == drawn_file(photo, photo.name, text, "meme")
    assert (Image.open(file).size, dict(Image.open(file).getexif())) == ((2400, 1600), {})

    button(page, "Undo my changes").click()
    expect(description).to_have_value("A cat stares.")


def test_a_correction_need_not_wait_for_the_captions(app, server, visit, tmp_path):
    may_write = hold_the_writer(server)
    page = visit(app.url)
    choose(page, draw_blocks(tmp_path / "a.png", 1))
    expect(description := page.get_by_label("What it sees")).to_have_value("A cat stares.")

    description.fill("A tabby wants dinner.")
    with page.expect_response("**/captions"):
        description.press("Enter")
    may_write.set()

    expect(captions(page)).to_have_count(6)
    assert app.pictures()[0]["captions"][-1]["steps"] == {"description": "A tabby wants dinner."}


def test_every_way_in_and_the_way_out(app, visit, tmp_path):
    page = visit(app.url, color_scheme="dark")
    strip = page.locator("#strip button")

    button(page, "Try shark-bathtub.png").click()
    expect(captions(page)).to_have_count(3)
    fire(page, "dragover", dropped := draw_blocks(tmp_path / "dropped.png", 1))
    expect(page.get_by_text("Let go to caption it")).to_be_visible()
    page.shoot("dragging")
    fire(page, "drop", dropped)
    expect(button(page, "dropped.png")).to_have_attribute("aria-current", "true")
    fire(page, "paste", draw_blocks(tmp_path / "pasted.png", 2))
    expect(button(page, "pasted.png")).to_have_attribute("aria-current", "true")

    (tmp_path / "notes.jpg").write_text("not one")
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(50_000_001)
    with page.expect_file_chooser() as chooser:
        button(page, "Choose pictures").click()
    chooser.value.set_files(
        [tmp_path / "notes.jpg", tmp_path / "huge.jpg", draw_blocks(tmp_path / "c.png", 3), dropped]
    )
    expect(page.get_by_text("notes.jpg was not added. Not a picture.")).to_be_visible()
    expect(page.get_by_text("huge.jpg was not added. Too large: limit 50 MB.")).to_be_visible()
    expect(strip).to_have_count(4)

    button(page, "shark-bathtub.png").click()
    page.shoot("refused")
    page.reload()
    expect(button(page, "shark-bathtub.png")).to_have_attribute("aria-current", "true")
    page.once("dialog", lambda dialog: dialog.dismiss())
    button(page, "Remove picture").click()
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Remove picture").click()
    expect(strip).to_have_count(3)
    assert "shark-bathtub.png" not in [picture["name"] for picture in app.pictures()]


def test_copying_gives_the_whole_picture_and_text_stays_text(app, visit, photo):
    page = visit(app.url, permissions=["clipboard-read", "clipboard-write"])
    choose(page, photo.rename(photo.with_name("<b>cat.jpg")))
    page.locator("#captions .pick").first.dblclick()
    page.get_by_label("Your wording").first.fill(MARKUP)
    button(page, "Done").click()

    button(page, "Copy").click()

    expect(page.get_by_text("Copied")).to_be_visible()
    width, height = page.evaluate("""async () => {
      const copy = await createImageBitmap(await (await navigator.clipboard.read())[0].getType("image/png"));
      return [copy.width, copy.height];
    }""")
    assert (width, height > 1600) == (2400, True)
    expect(captions(page).first).to_have_text(MARKUP)
    expect(page.locator("#captions img, #strip b")).to_have_count(0)


def test_work_outlives_a_kill_and_so_does_what_is_typed_meanwhile(server, visit, tmp_path):
    with (app := App(tmp_path, hosted(server))):
        may_write = hold_the_writer(server)
        page = visit(app.url)
        choose(page, draw_blocks(tmp_path / "a.png", 1))
        expect(page.get_by_label("What it sees")).to_have_value("A cat stares.")
        may_write.set()
        button(page, "Star").last.click()
        written = captions(page).all_inner_texts()
        saved(app, lambda picture: picture["captions"][2]["starred"])
        may_write.clear()
        button(page, "More captions").click()
        expect(page.get_by_text("Thinking of something funny")).to_be_visible()
    may_write.set()

    page.get_by_label("What it sees").fill("Typed while it was down.")
    expect(page.get_by_text("Your last changes are not saved yet")).to_be_visible()
    page.shoot("offline")

    with app:
        expect(page.locator("#offline")).to_be_hidden()
        other = visit(app.url)
        expect(captions(other)).to_have_text(written)
        expect(button(other, "Star").last).to_have_attribute("aria-pressed", "true")
        expect(other.get_by_label("What it sees")).to_have_value("Typed while it was down.")
        button(other, "Write new captions").click()
        expect(captions(page)).to_have_count(6)


@pytest.mark.parametrize("device", ["phone", "sideways"], indirect=True)
def test_a_phone_needs_the_secret_link_and_can_use_its_camera(server, visit, tmp_path, photo):
    with App(tmp_path, hosted(server), "--secret") as app:
        stranger = visit(app.url)
        expect(stranger.get_by_text("This app needs its whole link")).to_be_visible()
        stranger.shoot("stranger")

        page = visit(f"{app.url}#{(tmp_path / 'album/secret').read_text()}")
        with page.expect_file_chooser() as camera:
            button(page, "Take a photo").tap()
        assert camera.value.element.get_attribute("capture") == "environment"
        camera.value.set_files(photo)

        expect(captions(page)).to_have_count(3)
        expect(page.locator("#strip img")).to_have_js_property("naturalWidth", 160)
        expect(page.locator("#drawn")).to_have_js_property("naturalWidth", 1400)
        page.shoot("camera")
        expect(stranger.locator("#strip img")).to_have_count(0)


def test_a_paid_model_is_announced_and_its_cap_is_shown(server, visit, tmp_path):
    config = hosted(server, spending_cap=0.001)
    config["models"]["talker"]["server"]["price"] = {"input": 100, "output": 100}
    with App(tmp_path, config) as app:
        page = visit(app.url)
        expect(page.locator("#privacy")).to_contain_text("That costs money, and stops at $0.001 in all.")

        button(page, "Try dog-office.png").click()

        expect(page.locator("#problem")).to_contain_text("spending_cap of $0.001 reached")
        expect(button(page, "Try again")).to_be_visible()
        page.shoot("capped")
    assert server.calls == []


def test_with_local_models_the_page_says_that_nothing_leaves(visit, tiny, tmp_path):
    models = {name: {"source": str(tiny[name])} for name in ("smolvlm", "e5")}
    with App(tmp_path, {"models": models, "candidates": 3}, "--preset", "quick") as app:
        page = visit(app.url)
        expect(page.locator("#privacy")).to_have_text("Nothing leaves this computer.")

        button(page, "Try owl-coffee.png").click()

        page.shoot("warming")
        expect(captions(page)).to_have_count(1, timeout=300_000)
        expect(page.locator("#later-steps")).to_contain_text("Incongruity")
        expect(page.locator("#captions li")).to_contain_text("Resolution: ")
        page.shoot("ircot")


def test_sarcasm_is_written_from_the_description_and_the_occasion(app, server, visit, tmp_path):
    page = visit(app.url)
    choose(page, draw_blocks(tmp_path / "a.png", 1))
    page.locator("#context").fill("It is a wedding")

    button(page, "Sarcasm").click()

    expect(page.locator("#context")).to_be_visible()
    expect(page.locator("#own")).not_to_be_empty()
    picture = app.pictures()[0]["id"]
    lines = [line for line in app.more(picture, "sarcasm")["captions"] if line["style"] == "sarcasm"]
    assert lines[-1]["steps"]["description"].endswith("It is a wedding.")
    expect(captions(page)).to_have_count(len(lines))


def test_egrm_keeps_a_starred_joke_and_takes_a_correction(server, visit, tmp_path):
    import tiny_judges
    from tiny_lexicons import make_lexicons
    from workflow.test_sarcasm import sarcastic

    kinds = {"siglip": "clip", "bart_mnli": "nli", "bert": "bert"}
    config = hosted(server, screen={"by": "none"})
    for name, kind in kinds.items():
        config["models"][name] = {"source": str(getattr(tiny_judges, f"make_{kind}")(tmp_path / kind))}
    config["sarcasm"] = {
        "lexicons": str(make_lexicons(tmp_path / "lexicons")),
        "captioner": "egrm_wo_tag",
        "consequence": "teacher",
        "writers": ["teacher"],
    }
    server.says = sarcastic
    with App(tmp_path, config) as app:
        page = visit(app.url)
        choose(page, draw_blocks(tmp_path / "a.png", 1))
        button(page, "Star").first.click()
        joke = captions(page).first.inner_text()

        button(page, "Sarcasm").click()
        expect(page.get_by_text("Working up some sarcasm")).to_be_visible()
        expect(captions(page)).to_have_count(4, timeout=400_000)
        expect(captions(page).last).to_have_text(joke)
        page.shoot("sarcasm")
        steps = app.pictures()[0]["captions"][-1]["steps"]
        assert [*steps] == ["sentiment", "consequence", "keywords"]

        sentiment = page.get_by_label("What it really thinks")
        expect(sentiment).to_have_value(steps["sentiment"])
        sentiment.fill("A bad cow is on an ugly beach")
        sentiment.press("Enter")
        expect(captions(page).first).to_contain_text("cow", timeout=400_000)

        button(page, "Humour").click()
        expect(captions(page)).to_have_count(3)
