import pytest
from playwright.sync_api import expect

from browsers import everywhere, wait_until, warns_before_leaving, without_storage
from voting.polls import MARKUP, WORDS, Poll
from wisecrack.voting.vote_store import VoteStore

pytestmark = pytest.mark.slow


@pytest.fixture
def arrive(device):
    """A new rater who has agreed to the notice. A script error or a breach of the policy fails the test."""
    contexts, noise = [], []

    def arrive(url, prepare=lambda context: None):
        contexts.append(context := device.new_context())
        context.on("console", lambda line: line.text.startswith("Failed to load") or noise.append(line.text))
        context.on("weberror", lambda event: noise.append(event.error))
        prepare(context)
        page = context.new_page()
        page.goto(url)
        agree(page)
        return page

    yield arrive
    for context in contexts:
        context.close()
    assert noise == []


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One server for the tests that can share it. Each has raters of its own."""
    poll = Poll(tmp_path_factory.mktemp("study"))
    with poll.served() as server:
        poll.url = server.url
        yield poll


@pytest.fixture
def stored(study):
    """Gives the choice and the reason of each vote of this test."""
    store = VoteStore(study.folder)
    earlier = len(store.votes("pair"))
    return lambda: [(vote.answer.choice, vote.answer.reason) for vote in store.votes("pair")[earlier:]]


def press(page, name, then=None):
    page.get_by_role("button", name=name).click()
    if then:
        sees(page, then)


def sees(page, text):
    expect(page.get_by_text(text).locator("visible=true")).to_be_visible()
    # Once the page is idle, its half second against double taps is cut short.
    page.locator("body:has(main[aria-busy=false])").evaluate("body => body.classList.remove('settling')")


def choose(page, number, reason=""):
    page.get_by_role("radio").nth(number - 1).click()
    page.get_by_label("Why?").fill(reason)


def started(page):
    press(page, "One or the other", then="Picture 1 of 3")
    return page


def code_of(page):
    sees(page, "Choose a task")
    return page.locator("#code").inner_text()


def enter_code(page, code):
    page.get_by_text("Use another code").click()
    page.get_by_label("Your earlier code").fill(code)
    press(page, "Resume")


def agree(page):
    expect(page.get_by_role("heading", name="Content notice")).to_be_visible()
    expect(page.get_by_role("button", name="I understand")).to_be_focused()
    page.keyboard.press("Enter")


def each_picture(page, title):
    """Opens a task, and gives each picture's number with its captions' methods in the order shown."""
    methods = {word: method for method, word in WORDS.items()}
    sees(page, "Choose a task")
    page.get_by_role("button", name=title).press("Enter")
    for place in (1, 2):
        expect(page.get_by_text(f"Picture {place} of 2")).to_be_visible()
        texts = page.locator(".caption").all_inner_texts()
        yield int(texts[0][-1]), [methods[text[:3]] for text in texts]
    sees(page, "you answered 2 of 2 pictures")
    page.get_by_role("button", name="All tasks").press("Enter")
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


@pytest.mark.parametrize("device", ["chromium", "firefox"], indirect=True)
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


@pytest.mark.parametrize("device", ["phone"], indirect=True)
def test_a_rater_on_a_phone_goes_back_resumes_and_is_told_of_a_lost_server(arrive, poll):
    poll.write("reference", dict.fromkeys(range(3), MARKUP + "a" * 80))
    with poll.served("--secret") as server:
        expect(arrive(server.url).get_by_role("alert")).to_contain_text("whole link")
        link = f"{server.url}#{(poll.folder / 'secret').read_text()}"
        page = arrive(link)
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
        press(page, "All tasks", then="1 of 3 done")

        laptop = arrive(link)
        enter_code(laptop, code_of(page).upper())
        laptop.get_by_text("1 of 3 done").click()
        laptop.get_by_role("button", name="Skip").click()
        expect(laptop.get_by_text("Picture 3 of 3")).to_be_visible()

    laptop.keyboard.type("1\n")
    expect(laptop.get_by_role("alert")).to_contain_text("Not saved")
    expect(laptop.get_by_role("alert")).to_be_in_viewport()
    expect(laptop.get_by_role("radio").first).to_be_checked()
    assert_row(poll.table(4)["ircot_ns_lb"], votes=1, n_votes=1)


def answered_elsewhere(arrive, study):
    """A page left open at picture 2, while its rater answered pictures 2 and 3 in another browser."""
    left, other = arrive(study.url), arrive(study.url)
    code = code_of(left)
    choose(started(left), 1)
    press(left, "Save", then="Picture 2 of 3")
    enter_code(other, code)
    other.get_by_text("1 of 3 done").click()
    for then in ("Picture 3 of 3", "This task is done"):
        choose(other, 2, "a good reason")
        press(other, "Save", then=then)
    return left


@everywhere
def test_a_page_left_open_neither_overwrites_nor_asks_again(arrive, study, stored):
    left = answered_elsewhere(arrive, study)
    choose(left, 1)
    press(left, "Save")
    expect(left.get_by_role("dialog")).to_contain_text("Your reason: a good reason")
    press(left, "Keep that answer", then="This task is done")
    assert stored() == [(1, ""), (2, "a good reason"), (2, "a good reason")]


def test_an_answer_from_elsewhere_is_replaced_when_the_rater_says_so(arrive, study, stored):
    left = answered_elsewhere(arrive, study)
    choose(left, 1, "on second thoughts")
    press(left, "Save")
    press(left, "Replace it", then="This task is done")
    assert stored()[3:] == [(1, "on second thoughts")]


def test_a_page_catches_up_when_it_is_looked_at_again(arrive, study):
    left = answered_elsewhere(arrive, study)
    left.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    sees(left, "Picture 2 of 3, answered")
    expect(left.get_by_label("Why?")).to_have_value("a good reason")


def test_a_slow_save_says_so_and_locks_the_answer(arrive, study, stored):
    page, held = started(arrive(study.url)), []
    page.route("**/api/pair/0/*", lambda route: held.append(route))
    choose(page, 1, "slowly")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saving…")
    expect(page.get_by_role("status")).to_be_in_viewport()
    expect(page.get_by_label("Why?")).to_be_disabled()
    page.keyboard.type("2\n")
    expect(page.get_by_role("radio").first).to_be_checked()
    # The browser's Back waits for the save, and is not forgotten.
    page.evaluate("new Promise(done => { addEventListener('popstate', () => done()); history.back() })")
    wait_until(page, lambda: held)
    held.pop().continue_()
    sees(page, "1 of 3 done")
    assert stored() == [(1, "slowly")]


@pytest.mark.parametrize("device", ["phone"], indirect=True)
def test_the_second_tap_of_a_double_tap_selects_nothing(arrive, study):
    page = started(arrive(study.url))
    choose(page, 1)
    # The last view's timer must run out first, because a stopped clock cannot cancel it.
    page.evaluate("new Promise((done) => setTimeout(done, 600))")
    # However slow the machine, the second tap then comes in the same instant as the next picture.
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("Picture 2 of 3")).to_be_visible()
    box = page.get_by_role("radio").first.bounding_box()
    for checked in (0, 1):
        page.touchscreen.tap(box["x"] + 50, box["y"] + 10)
        expect(page.locator(":checked")).to_have_count(checked)
        page.clock.run_for(600)


def test_a_code_with_answers_is_given_up_only_after_a_question(arrive, study):
    page = arrive(study.url)
    first = code_of(page)
    choose(started(page), 1)
    press(page, "Save", then="Picture 2 of 3")
    press(page, "All tasks", then="1 of 3 done")
    page.get_by_text("Use another code").click()
    press(page, "I am a new rater")
    expect(page.get_by_role("dialog")).to_contain_text(f"1 answer under the code {first}")
    press(page, "Keep my code")
    assert code_of(page) == first
    press(page, "I am a new rater")
    press(page, "Start as a new rater", then="Content notice")
    agree(page)
    second = code_of(page)
    assert second != first

    choose(started(page), 2)
    press(page, "Save", then="Picture 2 of 3")
    press(page, "All tasks", then="1 of 3 done")
    page.get_by_label("Your earlier code").fill(first)
    for answer, code in (("Keep my code", second), ("Change code", first)):
        press(page, "Resume")
        expect(page.get_by_role("dialog")).to_contain_text(second)
        press(page, answer)
        assert code_of(page) == code


def test_tabs_share_one_code(device, study):
    with device.new_context() as context:
        tabs = [context.new_page(), context.new_page()]
        for tab in tabs:
            tab.goto(study.url)
        for tab in tabs:
            press(tab, "I understand", then="Choose a task")
        first = code_of(tabs[0])
        assert code_of(tabs[1]) == first

        started(tabs[0])
        tabs[1].get_by_text("Use another code").click()
        press(tabs[1], "I am a new rater", then="Content notice")
        press(tabs[1], "I understand")
        assert code_of(tabs[0]) == code_of(tabs[1]) != first


@everywhere
def test_the_end_tells_of_skipped_pictures_and_leads_back_to_them(arrive, study):
    page = started(arrive(study.url))
    press(page, "Skip", then="1 skipped")
    for then in ("Picture 3 of 3", "you answered 2 of 3 pictures and skipped 1"):
        choose(page, 1)
        press(page, "Save", then=then)
    press(page, "Go to the skipped picture", then="Picture 1 of 3")
    choose(page, 1)
    press(page, "Save", then="This task is done")
    press(page, "Look over my answers", then="Picture 1 of 3, answered")
    choose(page, 2)
    press(page, "Save", then="Picture 2 of 3, answered")
    press(page, "Next", then="Picture 3 of 3, answered")
    press(page, "Next", then="This task is done")
    press(page, "Next task: Pick the funniest", then="Which of these captions")


@pytest.mark.parametrize("lost", ["**/api/tasks", "**/api/pair/1"])
def test_a_failed_load_can_be_tried_again(arrive, study, stored, lost):
    page = started(arrive(study.url))
    page.route(lost, lambda route: route.abort(), times=1)
    choose(page, 1)
    press(page, "Save", then="The study cannot be reached")
    press(page, "Try again", then="Picture 2 of 3")
    assert stored() == [(1, "")]


@everywhere
def test_an_unsaved_answer_outlasts_skip_back_and_reload(arrive, study, stored):
    page = started(arrive(study.url))
    choose(page, 2, "half a thought")
    press(page, "Skip", then="Picture 2 of 3")
    expect(page.locator(":checked")).to_have_count(0)
    choose(page, 1)
    press(page, "Back", then="Picture 1 of 3")
    page.reload()
    sees(page, "Not saved yet")
    expect(page.get_by_role("radio").last).to_be_checked()
    expect(page.get_by_label("Why?")).to_have_value("half a thought")
    press(page, "Skip", then="Picture 2 of 3")
    expect(page.get_by_role("radio").first).to_be_checked()
    press(page, "Discard")
    expect(page.locator(":checked")).to_have_count(0)
    assert stored() == []


def test_half_given_ratings_outlast_a_reload(arrive, study):
    page = arrive(study.url)
    press(page, "Rate the sarcasm", then="Picture 1 of 3")
    page.get_by_role("spinbutton").nth(6).fill("3.5")
    page.reload()
    sees(page, "Not saved yet")
    values = page.get_by_role("spinbutton").evaluate_all("fields => fields.map(field => field.value)")
    assert values == [""] * 6 + ["3.5"] + [""] * 3


@everywhere
def test_the_browsers_back_stays_in_the_study(arrive, study):
    page = started(arrive(study.url))
    choose(page, 2)
    press(page, "Save", then="Picture 2 of 3")
    for move, then in [
        ("back", "1 of 3, answered"),
        ("back", "1 of 3 done"),
        ("forward", "1 of 3, answered"),
    ]:
        page.evaluate(f"history.{move}()")
        sees(page, then)
    expect(page.get_by_role("radio").last).to_be_checked()


def test_without_storage_a_rater_is_told_and_keeps_one_code(arrive, study, stored):
    page = arrive(study.url, without_storage)
    code = code_of(page)
    sees(page, "This browser forgets you")
    choose(started(page), 1)
    assert warns_before_leaving(page)
    press(page, "Save", then="Picture 2 of 3")
    assert not warns_before_leaving(page)
    page.reload()
    sees(page, "Picture 2 of 3")
    press(page, "All tasks", then="1 of 3 done")
    assert (code_of(page), stored()) == (code, [(1, "")])
