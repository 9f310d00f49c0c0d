import pytest
from playwright.sync_api import expect

from voting.polls import MARKUP, WORDS, Poll

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def arrive(browser):
    """A new rater who has agreed to the notice. A script error or a breach of the policy fails the test."""
    pages, noise = [], []

    def arrive(url, **device):
        pages.append(page := browser.new_page(**device))
        page.on("console", lambda line: line.text.startswith("Failed to load") or noise.append(line.text))
        page.on("pageerror", lambda event: noise.append(event))
        page.goto(url)
        agree(page)
        return page

    yield arrive
    for page in pages:
        page.close()
    assert noise == []


def agree(page):
    expect(page.get_by_role("heading", name="Content notice")).to_be_visible()
    expect(page.get_by_role("button", name="I understand")).to_be_focused()
    page.keyboard.press("Enter")


def each_picture(page, title):
    """Opens a task, and gives each picture's number with its captions' methods in the order shown."""
    methods = {word: method for method, word in WORDS.items()}
    page.get_by_role("button", name=title).press("Enter")
    for place in (1, 2):
        expect(page.get_by_text(f"Picture {place} of 2")).to_be_visible()
        texts = page.locator(".caption").all_inner_texts()
        yield int(texts[0][-1]), [methods[text[:3]] for text in texts]
    expect(page.get_by_role("button", name=title)).to_contain_text("All 2 done")


def judge(page, best, pair, sarcasm):
    """By keyboard alone. Each argument has an answer for picture 0 and one for picture 1."""
    for title, choices in (("Pick the funniest", best), ("One or the other", pair)):
        for picture, methods in each_picture(page, title):
            page.keyboard.type(f"{methods.index(choices[picture]) + 1}\n")
    for picture, methods in each_picture(page, "Rate the sarcasm"):
        for method in methods:
            for score in (sarcasm[method][picture], 1, 2, 3, {"egrm": 4.3, "blip": 0}[method]):
                page.keyboard.press("Tab")
                page.keyboard.type(str(score))
        page.keyboard.press("Enter")


def assert_row(row, **expected):
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_three_tasks_give_the_tables_worked_out_on_paper(arrive, tmp_path):
    poll, ours = Poll(tmp_path, 2), "ircot_ns_lb"
    with poll.served() as server:
        judge(arrive(server.url), ["simple", "ircot"], [ours, ours], {"egrm": [4.5, 3], "blip": [1, 0]})
        judge(arrive(server.url), ["simple", ours], [ours, "reference"], {"egrm": [3.5, 3], "blip": [2, 1]})

    # Of two values, the standard error is half their distance.
    table3 = poll.table(3)
    assert [row["votes"] for row in table3.values()] == [1, 0.5, 0, 0, 0, 0.5]
    assert_row(table3["simple"], votes_se=1, share=0.5, share_se=0.5, n_images=2, n_raters=2, n_votes=4)
    # Raters differ on 1 of the 2 pictures, and 5 of the 6 pairs of votes differ.
    assert_row(table3["ircot"], votes_se=0.5, share=0.25, share_se=0.25, agreement=1 - (1 / 2) / (5 / 6))
    table4 = poll.table(4)
    assert_row(table4[ours], votes=1.5, votes_se=0.5, share=0.75, agreement=1 - (1 / 2) / (3 / 6))
    assert_row(table4["reference"], votes=0.5, share=0.25, share_se=0.25, paper_label="REFERENCE")

    criteria = poll.criteria()
    # The raters' squared differences are 1, 0, 1 and 1. The 8 scores have variance 16 / 7.
    alpha = 1 - (3 / 4) / (2 * 16 / 7)
    assert_row(criteria["egrm"], sarcasticness=3.5, sarcasticness_se=0.5, sarcasticness_agreement=alpha)
    assert_row(criteria["egrm"], relation=1, humor=2, grammaticality=3, overall=4.3, overall_agreement=1)
    assert_row(criteria["blip"], sarcasticness=1, sarcasticness_se=0.5, overall=0, n_ratings=4, n_raters=2)


def test_a_rater_on_a_phone_goes_back_resumes_and_is_told_of_a_lost_server(arrive, poll):
    poll.write("reference", dict.fromkeys(range(3), MARKUP + "a" * 80))
    with poll.served("--secret") as server:
        expect(arrive(server.url).get_by_role("alert")).to_contain_text("whole link")
        link = f"{server.url}#{(poll.folder / 'secret').read_text()}"
        page = arrive(link, **PHONE)
        page.get_by_role("button", name="One or the other").tap()
        page.get_by_role("radio", name=MARKUP).tap()
        page.get_by_label("Why?").fill("<b>1</b> cat")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.get_by_role("button", name="Save").tap()
        expect(page.get_by_text("Picture 2 of 3")).to_be_visible()

        page.get_by_role("button", name="Back").tap()
        expect(page.get_by_role("radio", name=MARKUP)).to_be_checked()
        expect(page.get_by_label("Why?")).to_have_value("<b>1</b> cat")
        page.get_by_role("radio", name="Bay joke").tap()
        page.get_by_role("button", name="Save").tap()
        expect(page.get_by_text("Picture 2 of 3")).to_be_visible()
        page.reload()
        page.get_by_role("button", name="I understand").tap()
        expect(page.get_by_text("1 of 3 done")).to_be_visible()

        laptop = arrive(link)
        laptop.get_by_text("Use another code").click()
        laptop.get_by_label("Your earlier code").fill(page.locator("#code").inner_text().upper())
        laptop.get_by_role("button", name="Resume").click()
        laptop.get_by_text("1 of 3 done").click()
        laptop.get_by_role("button", name="Skip").click()
        expect(laptop.get_by_text("Picture 3 of 3")).to_be_visible()

    laptop.keyboard.type("1\n")
    expect(laptop.get_by_role("alert")).to_contain_text("Not saved")
    expect(laptop.get_by_role("alert")).to_be_in_viewport()
    expect(laptop.get_by_role("radio").first).to_be_checked()
    assert_row(poll.table(4)["ircot_ns_lb"], votes=1, n_votes=1)
