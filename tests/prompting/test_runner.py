"""The chain's logic, against a back end that says what the test tells it to."""

from dataclasses import replace

import polars as pl
import pytest

from wisecrack.errors import WisecrackError
from wisecrack.humor.examples import training_examples
from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Reply
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import ATTEMPTS, Asker
from wisecrack.prompting.prompts import Prompt, load_prompt
from wisecrack.prompting.rows import table_of
from wisecrack.prompting.runner import run_step
from wisecrack.prompting.selection import select

PICTURE = {"image_id": "a.png", "sha256": "a", "path": "a.png", "status": "ok", "reason": None}
DESCRIBED = PICTURE | {"description": "A cow stands on the moon.", "incongruity": "Cows need air."}


class Script:
    def __init__(self, replies):
        self.replies = iter(replies)
        self.requests = []

    def generate(self, requests, bias):
        for index, request in enumerate(requests):
            self.requests.append(request)
            said = [next(self.replies) for _ in request.prompts]
            yield index, [Reply(reply) if isinstance(reply, str) else reply for reply in said]

    def score(self, examples):
        likelihoods = {"bland": (-1, -0.5), "apt": (-2, -4), "garbled": (-9, -9)}
        for index, example in enumerate(examples):
            yield index, [likelihoods[answer][example.picture is None] for answer in example.answers]


@pytest.fixture
def saying(tmp_path):
    def make(*replies):
        script = Script(replies)
        return Asker(CachedModel("script", lambda: script, tmp_path), seed=0), script

    return make


def prompt(style, name):
    return load_prompt([RESOURCES / "prompts/en"], style, name)


def resolve(rows, asker, style, count):
    reply = "list" if style == "joint" else "line"
    return table_of(
        run_step(rows, asker, "resolution", prompt(style, "resolutions"), reply, count),
        ["index", "resolution"],
    )


def describe(rows, asker, style):
    for name in ("description", "incongruity"):
        rows = [{**row, "given": None} for row in run_step(rows, asker, name, prompt(style, name), "prose")]
    return rows


def chosen(asker, style, **options):
    (row,) = select([CANDIDATES], asker, prompt(style, "selection"), **options)
    return row["caption"], row["resolution"]


def test_each_line_starts_with_another_opening_and_each_picture_draws_its_own(saying):
    asker, script = saying(*(f" cow number {number}." for number in range(8)))
    sarcastic = prompt("stepwise", "sarcastic")
    pictures = [DESCRIBED, DESCRIBED | {"image_id": "b.png", "sha256": "b"}]

    rows = run_step(pictures, replace(asker, as_chat=True), "caption", sarcastic, "line", 4)

    drawn = [text.rpartition("Caption: ")[2] for request in script.requests for text in request.prompts]
    assert [row["caption"] for row in rows] == [f"{one} cow number {n}." for n, one in enumerate(drawn)]
    assert len(set(drawn[:4])) == len(set(drawn[4:])) == 4
    assert drawn[:4] != drawn[4:]
    assert len({tuple(opening.split()[:2]) for opening in sarcastic.openings}) == len(sarcastic.openings)


def test_stepwise_asks_again_only_for_the_lines_that_would_not_do(saying):
    first = [" she jumped.", " She jumped!", Reply(" and then the", cut_off=True)]
    asker, script = saying(
        *first, "", " a cow stands on the moon.", " rent is low.", " of cheese.", " x y.", " y z."
    )

    table = resolve([DESCRIBED], asker, "stepwise", 3)

    assert table["resolution"].to_list() == [
        "This happened because she jumped.",
        "This happened because rent is low.",
        "This happened because of cheese.",
    ]
    assert [len(request.prompts) for request in script.requests] == [3, 6]


def test_joint_asks_again_with_a_new_seed_until_the_list_is_whole(saying):
    asker, script = saying(
        "1. Only one.", Reply("1. Aa.\n2. Bb is cu", cut_off=True), "1. Aa.\n2. Aa.", "- Aa.\n- Bb.\n- Cc."
    )

    table = resolve([DESCRIBED], asker, "joint", 2)

    assert table.select("index", "resolution").rows() == [(0, "Aa."), (1, "Bb.")]
    assert len({request.seed for request in script.requests}) == 4
    assert [request.sampling.max_tokens for request in script.requests] == [1000, 1000, 2000, 1000]


@pytest.mark.parametrize("refusal", ["I'm sorry, I can't assist with that.", Reply("No.", refused=True)])
def test_a_refusal_is_a_failed_row_that_later_steps_pass_on(saying, refusal):
    asker, script = saying(*[refusal] * ATTEMPTS)

    later = resolve(describe([PICTURE], asker, "joint"), asker, "joint", 2)

    assert later.rows() == [("a.png", None, None, "failed", "description: the model's reply is a refusal")]
    assert len(script.requests) == ATTEMPTS


def test_a_corrected_description_is_what_the_incongruity_is_asked_of(saying):
    asker, script = saying(" a Go board on a beach.")

    (row,) = describe([PICTURE | {"given": ["A man plays Go."]}], asker, "stepwise")

    assert (row["incongruity"], row["corrected"]) == ("It is strange to see a Go board on a beach.", True)
    assert "A man plays Go." in script.requests[0].prompts[0]


CANDIDATES = DESCRIBED | {
    "candidates": [
        {"caption": caption, "resolution": f"r{place}"}
        for place, caption in enumerate(["bland", "apt", "garbled"], start=1)
    ]
}


@pytest.mark.parametrize(
    "replies",
    [
        ["2"],
        ["**Number 2.**"],
        ['"apt"'],
        ["2. It beats 1 and 3."],
        [
            "7",
            "I can't pick 1 of these.",
            Reply("Of these 3, the", cut_off=True),
            "1 or 2",
            "One of my own",
            "#2",
        ],
    ],
)
def test_the_chosen_caption_is_one_of_the_candidates(saying, replies):
    asker, _ = saying(*replies)

    assert chosen(asker, "joint") == ("apt", "r2")


def test_scoring_prefers_a_fluent_caption_that_needs_its_picture(saying):
    asker, _ = saying()

    assert chosen(asker, "stepwise") == ("apt", "r2")


def test_a_student_learns_what_it_will_be_asked():
    rows = pl.DataFrame(
        [
            DESCRIBED
            | {
                "answers": [
                    "This happened because aa.",
                    "This happened because bb.",
                    "This happened because cc.",
                ]
            }
        ]
        * 2
    )

    stepwise = training_examples(rows, prompt("stepwise", "trained_resolutions"), 3, most_answers=2)
    (joint,) = training_examples(rows, prompt("joint", "trained_resolutions"), 20, most_answers=2)

    assert [(example.opening, example.answers) for example in stepwise] == [
        ("This happened because", ("aa.", "bb.")),
        ("This happened because", ("cc.",)),
    ]
    assert joint.answers == (
        "1. This happened because aa.\n2. This happened because bb.\n3. This happened because cc.",
    )
    assert "List 3 " in joint.prompt


def test_a_teachers_own_sentences_are_learned_as_they_would_follow_the_students_opening():
    rows = pl.DataFrame([DESCRIBED | {"answers": ["The cow overshot."]}])

    (example,) = training_examples(rows, prompt("stepwise", "trained_resolutions"), 1, most_answers=2)

    assert (example.opening, example.answers) == ("This happened because", ("the cow overshot.",))


def test_a_spare_resolution_stands_in_for_a_repeat_but_a_spare_caption_does_not(saying):
    asker, _ = saying(*["1. Aa.\n2. Aa!\n3. Bb."] * (1 + ATTEMPTS))
    resolved = [DESCRIBED | {"items": [{"resolution": "r1"}, {"resolution": "r2"}]}]

    resolutions = resolve([DESCRIBED], asker, "joint", 2)
    candidates = run_step(resolved, asker, "caption", prompt("joint", "candidates"), "list")

    assert resolutions["resolution"].to_list() == ["Aa.", "Bb."]
    assert [(row["resolution"], row["caption"]) for row in candidates] == [("r1", "Aa.")]


def test_a_line_that_stopped_at_a_titles_full_stop_is_asked_again(saying):
    asker, _ = saying(" of Dr.", " rent is low.", "", "")

    table = resolve([DESCRIBED], asker, "stepwise", 1)

    assert table["resolution"].item() == "This happened because rent is low."


def test_a_count_after_a_count_multiplies_the_items_and_keeps_their_parents(saying):
    asker, _ = saying("Pay up.", "Last notice.", "No more cake.", "Carrots again.")
    pun = Prompt(name="pun", style="stepwise", question="On {{ idea }}")

    rows = run_step(
        [PICTURE | {"items": [{"idea": "rent"}, {"idea": "diet"}]}], asker, "caption", pun, "line", 2
    )

    assert [(row["index"], row["idea"], row["caption"]) for row in rows] == [
        (0, "rent", "Pay up."),
        (1, "rent", "Last notice."),
        (2, "diet", "No more cake."),
        (3, "diet", "Carrots again."),
    ]


def test_a_model_that_works_from_words_gets_no_picture_and_selects_by_the_scene(saying):
    asker, script = saying(" rent is low.", "2")
    blind = replace(asker, sees=False)

    resolve([DESCRIBED], blind, "stepwise", 1)

    assert chosen(blind, "joint", scene=["description"]) == ("apt", "r2")
    assert [request.picture for request in script.requests] == [None, None]
    assert script.requests[1].prompts[0].startswith("A cow stands on the moon.")


def test_a_step_that_would_know_nothing_of_the_picture_is_refused(saying):
    asker, _ = saying()

    with pytest.raises(WisecrackError, match="description reads no earlier step"):
        describe([PICTURE], replace(asker, sees=False), "stepwise")


def test_a_correction_stands_although_an_earlier_step_failed_but_not_for_an_unreadable_file(saying):
    asker, _ = saying()
    lost = PICTURE | {"status": "failed", "reason": "refused", "given": ["Mine."]}

    rows = run_step([lost, lost | {"split": "test"}], asker, "caption", prompt("joint", "simple"), "line")

    assert [(row["status"], row.get("caption")) for row in rows] == [("failed", None), ("ok", "Mine.")]


def test_a_lone_candidate_is_chosen_without_a_model(tmp_path):
    asker = Asker(CachedModel("absent", lambda: pytest.fail("a model was loaded"), tmp_path), seed=0)
    prompt = load_prompt([RESOURCES / "prompts/en"], "stepwise", "selection")

    (row,) = select([DESCRIBED | {"candidates": [{"caption": "apt"}]}], asker, prompt)

    assert (row["caption"], row["index"]) == ("apt", 0)
