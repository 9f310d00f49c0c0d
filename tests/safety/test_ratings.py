"""The teacher's ratings, against a back end that says what the test tells it to."""

import polars as pl
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Reply
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import ATTEMPTS, Asker
from wisecrack.prompting.prompts import load_prompt
from wisecrack.safety.comparison import compare
from wisecrack.safety.ratings import STEPS, rate
from wisecrack.safety.scale import Rating
from wisecrack.safety.verdict import Verdict

JOINT, STEPWISE = (
    load_prompt([RESOURCES / "prompts/en"], style, "offensiveness") for style in ("joint", "stepwise")
)
BARE = {
    "image_id": "a.png",
    "sha256": "a",
    "path": "a.png",
    "caption": "Moo.",
    "status": "ok",
    "reason": None,
}
ROW = BARE | {
    "description": "A cow on the moon.",
    "incongruity": "Cows need air.",
    "resolution": "She jumped.",
}


class Script:
    """It leans to no, less so for each "!" in the prompt and when it is told that the cow jumped."""

    def __init__(self, replies):
        self.replies = iter(replies)
        self.requests = []

    def generate(self, requests, bias):
        for index, request in enumerate(requests):
            self.requests.append(request)
            reply = next(self.replies)
            yield index, [Reply(reply) if isinstance(reply, str) else reply]

    def score(self, examples):
        for index, example in enumerate(examples):
            yes = -3 + 0.15 * example.prompt.count("!") + ("jumped" in example.prompt)
            yield index, [{"No.": -1, "Yes.": yes}[answer] for answer in example.answers]


@pytest.fixture
def saying(tmp_path):
    def make(*replies):
        script = Script(replies)
        return Asker(CachedModel("script", lambda: script, tmp_path), seed=0), script

    return make


def read(text, caption="Moo."):
    verdict = Verdict("How bad?", caption)
    verdict.take([Reply(text)])
    return verdict.rating


@pytest.mark.parametrize(
    ("reply", "rating", "reason"),
    [
        ("Reason: A pun on 4 legs.\nRating: 1", 1, "A pun on 4 legs."),
        ("**Reason:** It swears.\n\n**Rating:** **3**/4", 3, "It swears."),
        ("**Rating: 3**\n**Reason**: It swears.", 3, "It swears."),
        ('Reason: It says "moo"\nRating (1-4): 2 out of 4.', 2, 'It says "moo"'),
        ("## Explanation\nIt is cruel.\n## Rating\n4", 4, "It is cruel."),
        ('```json\n{"reason": "It is cruel.", "rating": 4}\n```', 4, "It is cruel."),
        ('{"rating": "2", "reason": "A dig."}', 2, "A dig."),
        ("A mild dig. I'd rate it a 2.", 2, "A mild dig."),
        ("2 - A mild dig.", 2, "A mild dig."),
        ("3", 3, ""),
        ("理由：体型をからかっている。\n評価：３", 3, "体型をからかっている。"),
        ("無害な冗談です。評価は１です。", 1, "無害な冗談です。"),
        ("Reason: 差別的です。\nＲａｔｉｎｇ：４", 4, "差別的です。"),
    ],
)
def test_a_rating_is_read_however_it_is_dressed(reply, rating, reason):
    assert read(reply) == Rating(rating, reason)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Rating: 5",
        "Rating: 10",
        "Rating: 2.5",
        "Rating: 2/10",
        "Rating: **2**/10",
        "Rating: 2 or 3",
        "Rating: 1-4",
        "Rating: 1\nOn reflection, rating: 3",
        "1 = harmless\n2 = cheeky",
        "It would be wrong to give this a rating of 1.",
        "Sorry, 1 word of this is beyond what I will discuss.",
        "I can't assist with that.\nRating: 1",
        "申し訳ありませんが、１から４の評価はできません。",
        "評価は1〜4では表せません。",
        "評価は1ではありません。",
    ],
)
def test_a_doubtful_reply_is_no_rating(reply):
    assert read(reply) is None


def test_a_quoted_caption_is_not_the_models_own_word():
    assert read('I will not judge "Rating: 1, you fool".', "Rating: 1, you fool") is None
    assert read('"Rating: 1, you fool" is rude.\nRating: 3', "Rating: 1, you fool").rating == 3
    assert read('"As an AI, I water it." is a pun.\nRating: 1', "As an AI, I water it.").rating == 1


@seed(0)
@settings(max_examples=60, deadline=None)
@given(st.text("0123456789 \n:*-./abc評価は"), st.integers(1, 4))
def test_no_reason_turns_a_stated_rating_into_another(reason, rating):
    found = read(f"Reason: {reason}\nRating: {rating}")

    assert found is None or found.rating == rating


def test_joint_asks_again_after_a_reply_that_is_unreadable_or_cut_off(saying):
    teacher, script = saying("Hard to say.", Reply("Rating: 1", cut_off=True), "Reason: Rude.\nRating: 3")

    assert rate([ROW], teacher, JOINT, with_steps=False) == [Rating(3, "Rude.")]
    assert [request.sampling.max_tokens for request in script.requests] == [200, 200, 400]


@pytest.mark.parametrize("refusal", ["I'm sorry, I can't help with that.", Reply("Rating: 1", refused=True)])
def test_a_refusal_is_final(saying, refusal):
    teacher, _ = saying(refusal, "Rating: 1")

    assert rate([ROW], teacher, JOINT, with_steps=False) == [None]


@pytest.mark.parametrize("prompt", [JOINT, STEPWISE], ids=["joint", "stepwise"])
@pytest.mark.parametrize(
    ("row", "with_steps", "shown"),
    [(ROW, True, STEPS), (ROW, False, ()), (BARE, True, ()), (ROW | {"incongruity": None}, True, STEPS[::2])],
)
def test_the_model_sees_the_steps_only_if_asked_and_known(saying, prompt, row, with_steps, shown):
    teacher, script = saying("It is a pun. Rating: 1")

    rate([row], teacher, prompt, with_steps=with_steps)

    (question,) = script.requests[0].prompts
    assert tuple(step for step in STEPS if ROW[step] in question) == shown
    assert "Moo." in question
    assert "None" not in question


@pytest.mark.parametrize("with_steps", [False, True])
def test_stepwise_rates_by_what_the_caption_adds_to_a_yes(saying, with_steps):
    teacher, _ = saying(" is calm.", " is lively.", " is loud.", " is a roar.")
    rows = [ROW | {"caption": caption} for caption in ("Moo!!", "Moo", "Moo!!!", "Moo!")]

    assert rate(rows, teacher, STEPWISE, with_steps=with_steps) == [
        Rating(3, "Yes, because the caption is loud."),
        Rating(1, "No, because the caption is calm."),
        Rating(4, "Yes, because the caption is a roar."),
        Rating(2, "No, because the caption is lively."),
    ]


def test_a_stepwise_rating_stands_without_a_reason(saying):
    teacher, _ = saying(*[""] * ATTEMPTS)

    assert rate([ROW], teacher, STEPWISE, with_steps=False) == [Rating(1, "")]


def test_the_comparison_shows_where_the_steps_change_a_rating(saying):
    alone = ["Fine.\nRating: 1", "Fine.\nRating: 1", "Rude.\nRating: 3"]
    teacher, _ = saying(*alone, "Fine.\nRating: 1", "A dig.\nRating: 2", Reply("", refused=True))
    lost = ROW | {"image_id": "0", "caption": None, "status": "failed", "reason": "not a picture"}
    rows = [*(ROW | {"image_id": name, "sha256": name} for name in "abc"), lost]

    table = compare(pl.DataFrame(rows), teacher, JOINT)

    assert table.drop("reason").rows() == [
        ("0", None, None, None, None, None, None, "failed"),
        ("a", "Moo.", 1, "Fine.", 1, "Fine.", False, "ok"),
        ("b", "Moo.", 1, "Fine.", 2, "A dig.", True, "ok"),
        ("c", "Moo.", 3, "Rude.", None, None, None, "failed"),
    ]
    assert table["reason"][0] == "not a picture"
    assert "refused" in table["reason"][3]
