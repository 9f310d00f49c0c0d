import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.data.tables import read_sentences
from wisecrack.errors import WisecrackError
from wisecrack.sarcasm.consequences import first_usable
from wisecrack.sarcasm.drafts import ROUNDS, write_drafts
from wisecrack.sarcasm.keywords import chosen_tags, keyword_sets
from wisecrack.sarcasm.ranking import FACTORS, candidates_table, ranked, shortlist
from wisecrack.sarcasm.sieve import flaw_of

PICTURE = {"image_id": "a.png", "status": "ok", "reason": None, "tags": ["bus"], "consequence": "crash"}


@pytest.mark.parametrize(
    ("sentence", "flaw"),
    [
        ("Nothing says holiday like a surfboard that crashes.", None),
        ("Who knew surfboards crashed so well?", None),
        ("crash crash crash crash crash crash.", "repetition"),
        ("I love a surfboard crash, and a surfboard loves me.", "repetition"),
        ("The surfboard crash.", "fragment"),
        ("crash surfboard the of person a.", "fragment"),
        ("I just love a surfboard crash, because it", "fragment"),
        ("I just love a surfboard crash. Advertisement.", "fragment"),
        ("I just love the crashproof surfboard.", "lost keyword"),
        ("The ceiling came down with a terrific crash.", "lost keyword"),
        ("Thank goodness he died in a surfboard crash.", "grim"),
        ("", "lost keyword"),
    ],
)
def test_the_sieve(lexicon, sentence, flaw):
    assert flaw_of(sentence, ["surfboard", "crash"], lexicon) == flaw


@pytest.mark.parametrize(
    ("kind", "tags", "expected"),
    [
        ("both", ["bus", "cat"], [["bus", "wet cat"], ["wet cat"]]),
        ("both", ["bus", "dog"], [["bus", "wet cat"], ["dog", "wet cat"], ["bus", "dog", "wet cat"]]),
        ("both", [], [["wet cat"]]),
        ("tags", ["bus", "dog"], [["bus"], ["dog"], ["bus", "dog"]]),
        ("tags", [], []),
        ("consequence", ["bus"], [["wet cat"]]),
    ],
)
def test_keyword_sets(kind, tags, expected):
    assert keyword_sets(kind, tags, "wet cat") == expected


@pytest.mark.parametrize(
    ("detected", "nouns", "any_tags", "named_tags"),
    [
        (["person", "cup", "dining table"], ["man", "tables"], ["dining table", "cup"], ["dining table"]),
        (["car", "bus"], ["bus"], ["bus", "car"], ["bus"]),
        (["cow"], ["group", "goats"], ["cow"], ["goats"]),
        ([], ["cartoon", "cow", "moon"], ["cow", "moon"], ["cow", "moon"]),
        (["person"], ["man"], ["person"], ["person"]),
    ],
)
def test_tags_that_the_caption_names_come_first_and_its_nouns_stand_in(detected, nouns, any_tags, named_tags):
    assert chosen_tags(detected, nouns, named_only=False) == any_tags
    assert chosen_tags(detected, nouns, named_only=True) == named_tags


def test_a_consequence_is_a_few_plain_words():
    assert (
        first_usable([" none", "PersonX falls", "death", "it is going to rain", "A Traffic Jam."])
        == "traffic jam"
    )
    assert first_usable(["", "<b>"]) is None


def test_a_picture_with_no_candidate_left_is_a_failed_row(tiny_lexicon):
    rounds = []

    def stutterer(rows, attempt):
        rounds.append(attempt)
        return [[["crash crash crash crash."] * row["count"] for _ in row["sets"]] for row in rows]

    drafts = write_drafts([PICTURE], "both", 4, stutterer, tiny_lexicon)

    assert len(rounds) == ROUNDS
    assert shortlist([drafts], 4).is_empty()
    (row,) = ranked(candidates_table([], [drafts]), dict.fromkeys(FACTORS, 1)).to_dicts()
    assert (row["status"], row["score"]) == ("failed", None)
    assert row["reason"].startswith("second sentence: each one had a flaw")


def test_writers_take_turns_on_the_shortlist():
    def drafts(*sentences):
        return pl.DataFrame([PICTURE | {"second_sentence": text, "flaw": None} for text in sentences])

    assert shortlist([drafts("a", "b", "c"), drafts("a", "d")], 3)["second_sentence"].to_list() == [
        "a",
        "b",
        "d",
    ]


@given(st.lists(st.tuples(*[st.floats(1e-6, 1)] * 3), min_size=1, max_size=8))
def test_the_highest_product_comes_first(factors):
    table = pl.DataFrame(factors, FACTORS, orient="row").with_row_index()

    best = ranked(table.with_columns(image_id=pl.lit("a"), status=pl.lit("ok")), dict.fromkeys(FACTORS, 1))

    products = [a * b * c for a, b, c in factors]
    assert products[best["index"][0]] == pytest.approx(max(products))


@pytest.mark.parametrize(
    "content", ["café crash".encode(name) for name in ("utf-16", "cp1252")] + [b"a\0b\0", b"\n"]
)
def test_a_corpus_that_cannot_be_read_is_refused(tmp_path, content):
    (tmp_path / "corpus.txt").write_bytes(content)

    with pytest.raises(WisecrackError, match=r"corpus\.txt.*UTF-8"):
        read_sentences(tmp_path / "corpus.txt")
