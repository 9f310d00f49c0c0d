"""The chain's logic, against a back end that says what the test tells it to."""

import polars as pl
import pytest

from wisecrack.humor import ircot
from wisecrack.humor.examples import training_examples
from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Reply
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import ATTEMPTS, Asker
from wisecrack.prompting.prompts import load_prompt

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


def test_stepwise_asks_again_only_for_the_lines_that_would_not_do(saying):
    first = [" she jumped.", " She jumped!", Reply(" and then the", cut_off=True)]
    asker, script = saying(
        *first, "", " a cow stands on the moon.", " rent is low.", " of cheese.", " x y.", " y z."
    )

    table = ircot.resolve(pl.DataFrame([DESCRIBED]), asker, prompt("stepwise", "resolutions"), 3)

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

    table = ircot.resolve(pl.DataFrame([DESCRIBED]), asker, prompt("joint", "resolutions"), 2)

    assert table.select("index", "resolution").rows() == [(0, "Aa."), (1, "Bb.")]
    assert len({request.seed for request in script.requests}) == 4
    assert [request.sampling.max_tokens for request in script.requests] == [1000, 1000, 2000, 1000]


@pytest.mark.parametrize("refusal", ["I'm sorry, I can't assist with that.", Reply("No.", refused=True)])
def test_a_refusal_is_a_failed_row_that_later_steps_pass_on(saying, refusal):
    asker, script = saying(*[refusal] * ATTEMPTS)
    pictures = pl.DataFrame([PICTURE | {"description": None, "incongruity": None}])

    table = ircot.describe(pictures, asker, prompt("joint", "description"), prompt("joint", "incongruity"))
    later = ircot.resolve(table, asker, prompt("joint", "resolutions"), 2)

    assert later.rows() == [("a.png", None, None, "failed", "description: the model's reply is a refusal")]
    assert len(script.requests) == ATTEMPTS


def test_a_corrected_description_is_what_the_incongruity_is_asked_of(saying):
    asker, script = saying(" a Go board on a beach.")
    pictures = pl.DataFrame([PICTURE | {"description": "A man plays Go.", "incongruity": None}])

    table = ircot.describe(
        pictures, asker, prompt("stepwise", "description"), prompt("stepwise", "incongruity")
    )

    assert table.row(0)[1:4] == ("A man plays Go.", "It is strange to see a Go board on a beach.", True)
    assert "A man plays Go." in script.requests[0].prompts[0]


CANDIDATES = pl.DataFrame(
    [PICTURE | {"captions": ["bland", "apt", "garbled"], "resolutions": ["r1", "r2", "r3"]}]
)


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

    assert ircot.select(CANDIDATES, asker, prompt("joint", "selection")).row(0)[1:3] == ("apt", "r2")


def test_scoring_prefers_a_fluent_caption_that_needs_its_picture(saying):
    asker, _ = saying()

    assert ircot.select(CANDIDATES, asker, prompt("stepwise", "selection")).row(0)[1:3] == ("apt", "r2")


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
    resolved = pl.DataFrame([DESCRIBED | {"resolutions": ["r1", "r2"]}])

    resolutions = ircot.resolve(pl.DataFrame([DESCRIBED]), asker, prompt("joint", "resolutions"), 2)
    candidates = ircot.write_candidates(resolved, asker, prompt("joint", "candidates"))

    assert resolutions["resolution"].to_list() == ["Aa.", "Bb."]
    assert candidates.select("resolution", "caption").rows() == [("r1", "Aa.")]


def test_a_line_that_stopped_at_a_titles_full_stop_is_asked_again(saying):
    asker, _ = saying(" of Dr.", " rent is low.", "", "")

    table = ircot.resolve(pl.DataFrame([DESCRIBED]), asker, prompt("stepwise", "resolutions"), 1)

    assert table["resolution"].item() == "This happened because rent is low."
