import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.ranking.choice import FACTORS, in_order
from wisecrack.ranking.phrases import StockPhrases, learn_phrases
from wisecrack.ranking.pool import gather
from wisecrack.ranking.sieve import flaw_of
from wisecrack.ranking.voice import voice

WEIGHTS = dict.fromkeys(FACTORS, 1)
CAPTIONS = [f"I told you about the {thing}." for thing in ("cat", "dog", "cow")] + ["Moo moo to you."] * 5
STOCK = StockPhrases(learn_phrases(CAPTIONS, ["a", "b", "c", *["cow"] * 5]))


def test_a_phrase_is_stock_only_if_several_pictures_got_it():
    assert STOCK.freshness(["well", "i", "told", "you"]) == 0.25
    assert STOCK.freshness(["moo", "moo", "to", "you"]) == 1
    assert STOCK.rarity(["moo", "moo", "to", "you"]) == 0.75


@pytest.mark.parametrize(
    ("caption", "expected"),
    [("We never should have let you drive.", 1), ("It runs.", 0), ("This is a strange car.", -1.5)],
)
def test_voice(caption, expected):
    assert voice(caption) == expected


@pytest.mark.parametrize(
    ("caption", "flaw"),
    [
        ("We never should have opened the second barrel.", None),
        ("The whale is why we are late.", None),
        ("The king wants a refund.", None),
        ("The boss said nothing about lions.", None),
        ("If you can meditate here, you can meditate anywhere.", None),
        ("A dog sits at a desk in an office.", "literal"),
        ("He is holding a red umbrella.", "literal"),
        ("I told you to bring a hat.", "stock opening"),
        ("A man is sitting on a couch with monkeys.", "literal"),
        ("This cartoon shows two angels.", "literal"),
        ("Here is a witty joke for you.", "literal"),
        ("Oh no!", "junk"),
        ("Nice hat, sir #funny #lol", "junk"),
        ("I am a cat, I am a cat, I am a cat.", "junk"),
    ],
)
def test_the_sieve(caption, flaw):
    assert flaw_of(caption, STOCK) == flaw


def candidate(caption, merit):
    return {"caption": caption} | dict.fromkeys(FACTORS, merit)


def test_the_runner_up_is_not_the_winner_reworded():
    merits = {"my cat is late again": 1.0, "my cat is late again today": 0.9, "nice hat": 0.8, "no": 0}

    order = in_order([candidate(*pair) for pair in merits.items()], WEIGHTS)

    assert [row["caption"] for row in order[:2]] == ["my cat is late again", "nice hat"]


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=9, unique=True), st.floats(0.01, 100))
def test_the_order_does_not_depend_on_a_factors_scale(merits, scale):
    plain = [candidate(f"line {merit + 50}", merit) for merit in merits]
    scaled = [row | {"grounding": row["grounding"] * scale + 7} for row in plain]

    first, second = ([row["caption"] for row in in_order(rows, WEIGHTS)] for rows in (plain, scaled))

    assert first == second
    assert first[0] == f"line {max(merits) + 50}"


def test_a_picture_fails_only_if_every_member_did_and_twins_count_once():
    def member(*rows):
        columns = dict.fromkeys(["image_id", "caption", "resolution", "status", "reason"], pl.String)
        return pl.DataFrame(
            [(name, text, None, "ok" if text else "failed", None) for name, text in rows],
            columns,
            orient="row",
        )

    members = {
        "one": member(("a", None), ("b", None), ("c", "Hi there!")),
        "two": member(("a", "Yes."), ("b", None), ("c", "hi, there")),
    }

    rows = gather(members).to_dicts()

    assert [(row["status"], [each["source"] for each in row["candidates"]]) for row in rows] == [
        ("ok", ["two"]),
        ("failed", ["one"]),
        ("ok", ["one"]),
    ]
