import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.paths import RESOURCES
from wisecrack.sarcasm.valence import Reversal, opposite_of, reverse


def test_the_papers_example(tiny_lexicon):
    assert reverse("A bad rainy day", tiny_lexicon) == Reversal("A good rainy day", [("bad", "good")])


@pytest.mark.parametrize(
    ("caption", "reversed_caption"),
    [
        ("a bad rainy day.", "a good rainy day."),
        ("a bad badminton player.", "a good badminton player."),
        ("a dirty bathroom with a broken toilet.", "a clean bathroom with a pristine toilet."),
        ("A dirty old bus stuck on a gloomy street", "A clean old bus stuck on a cheerful street"),
        ("An ugly cat reads a boring book", "A beautiful cat reads an interesting book"),
        ("a dishonest man with an unhelpful, useless map", "an honest man with an unhelpful, useful map"),
        ("an utterly useless map and a useless pen", "an utterly useful map and a useful pen"),
        ("A BORING DAY", "AN INTERESTING DAY"),
        ("An Ugly Dog on a Dirty Couch", "A Beautiful Dog on a Clean Couch"),
        ("Ugly  shoes,\n(ugly) socks", "Beautiful  shoes,\n(beautiful) socks"),
        ("The window is broken.", "The window is pristine."),
        ("a broken down truck by a run-down barn", "a pristine truck by a pristine barn"),
        ("a sad black dog", "a happy black dog"),
        ("the worst pizza", "the best pizza"),
    ],
)
def test_reversal(lexicon, caption, reversed_caption):
    assert reverse(caption, lexicon).text == reversed_caption


@pytest.mark.parametrize(
    "caption",
    [
        "a cat sitting under an umbrella.",
        "a man in a uniform.",
        "a chateau on a hill.",
        "a kid chasing butterflies.",
        "a fire hydrant on a street.",
        "a stop sign on a pole.",
        "this is not a knot to tie.",
        "two dogs play in the snow.",
        "a little girl with a small stuffed bear and other cold things",
        "a black man and a white woman",
        "a poor, old, blind, fat, homeless, autistic, crazy foreign man",
        "a badly injured rider",
        "It is not a very bad day, and the food isn't awful.",
        "a boy has broken the window",
        "people crowded around a table",
        "a dog that is tired of waiting",
        "a dead end sign near a stained glass window",
        "a boat on the Dead Sea",
        "",
    ],
)
def test_what_is_left_alone(lexicon, caption):
    assert reverse(caption, lexicon) == Reversal(caption, [])


def test_no_protected_word_is_replaced_or_written(lexicon):
    def listed(name):
        lines = (RESOURCES / "sarcasm" / name).read_text().splitlines()
        return {word.rstrip(":") for line in lines if not line.startswith("#") for word in line.split()}

    protected = listed("protected.txt")
    assert not any(opposite_of(word, lexicon) for word in protected)
    assert not protected & listed("opposites.txt")


@given(st.lists(st.sampled_from(["a", "An", "bad", "BORING", "ugly", "day", "İ", "n't", " ", " ", ".", "-"])))
def test_only_negative_words_and_articles_change(tiny_lexicon, pieces):
    text = "".join(pieces)
    reversal = reverse(text, tiny_lexicon)
    assert (reversal.text == text) == (not reversal.edits)
    assert [c for c in reversal.text if not c.isalpha()] == [c for c in text if not c.isalpha()]
    assert {old for old, _ in reversal.edits} <= {"bad", "BORING", "ugly"}


@pytest.mark.slow
def test_most_negative_captions_change_and_few_neutral_ones(lexicon, shared):
    def share(captions):
        return sum(bool(reverse(caption, lexicon).edits) for caption in captions) / len(captions)

    senticap = json.loads((shared / "data/senticap/senticap_dataset.json").read_bytes())["images"]
    coco = json.loads((shared / "data/coco/captions_val2017.json").read_bytes())["annotations"]
    assert share([s["raw"] for image in senticap for s in image["sentences"] if not s["sentiment"]]) > 0.75
    assert share([annotation["caption"] for annotation in coco[::10]]) < 0.02
