import polars as pl
import pytest

from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Reply
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.prompts import load_prompt
from wisecrack.sarcasm.first_sentences import first_sentences
from wisecrack.sarcasm.subjects import subject_of
from wisecrack.sarcasm.valence import reverse, word_list

PROMPT = load_prompt([RESOURCES / "prompts/en"], "stepwise", "sentiment")


class Teacher:
    """It likes "rusty" before anything, and "sluggish" only when it sees the picture."""

    def generate(self, requests, bias):
        said = {
            "plain": " black and white photo of an old bus is on a street.",
            "sour": " bad dog is in the snow.",
        }
        return enumerate([Reply(said[request.picture.sha256])] for request in requests)

    def score(self, examples):
        for index, example in enumerate(examples):
            yield (
                index,
                [
                    5 * ("rusty" in text) + ("sluggish" in text and bool(example.picture))
                    for text in example.answers
                ],
            )


def test_a_plain_caption_gets_the_adjective_that_the_picture_adds_most_to(tiny_lexicon, tmp_path):
    rows = [
        {
            "image_id": name,
            "sha256": name,
            "path": name,
            "status": "ok",
            "reason": None,
            "sentiment": sentiment,
        }
        for name, sentiment in {"given": "a cat on a bus", "plain": None, "sour": None}.items()
    ]
    teacher = Asker(CachedModel("teacher", Teacher, tmp_path), 0)

    table = first_sentences(pl.DataFrame(rows), teacher, PROMPT, tiny_lexicon)

    assert table.select("first_sentence", "edits").rows() == [
        ("A cat on a bus.", []),
        ("A speedy old bus is on a street.", ["sluggish → speedy"]),
        ("A good dog is in the snow.", ["bad → good"]),
    ]


def test_every_adjective_that_can_be_chosen_is_reversed(lexicon):
    listed = [f"A {word}" for line in word_list("complaints.txt") for word in line.split(":")[0].split()]
    for option in [*PROMPT.options, *listed]:
        for subject in ("man is on a bus.", "kitchen with a sink.", "stack of suitcases."):
            assert len(reverse(f"{option} {subject}", lexicon).edits) == 1, option


@pytest.mark.parametrize(
    ("caption", "soured"),
    [
        ("A close up of a cat looking to the right.", "an awful cat looking to the right."),
        ("A black and white cartoon drawing of two dogs.", "two awful dogs."),
        ("An image shows the sea.", "the awful sea."),
        ("A blurry view of mountains.", "some awful mountains."),
        ("A cartoon dog on a bus.", "an awful dog on a bus."),
        ("A cartoon with a dog.", "an awful dog."),
        ("A black and white image of a cartoon of a dog.", "an awful dog."),
        ("A cartoon that is odd.", "an awful cartoon that is odd."),
        ("A photo of many people.", "many awful people."),
        ("A close up of his hand.", "his awful hand."),
        ("A man takes a picture of a dog.", "an awful man takes a picture of a dog."),
        ("A picture frame on a wall.", "an awful picture frame on a wall."),
    ],
)
def test_a_complaint_is_about_the_subject_and_not_its_picture(lexicon, caption, soured):
    assert subject_of(caption, lexicon).called("awful") == soured


@pytest.mark.parametrize(
    ("caption", "complaint"),
    [
        ("A hot dog on a table.", "stale"),
        ("A brown and white dog with a pizza.", "scruffy"),
        ("A group of children.", "grumpy"),
        ("A laptop next to a cat.", None),
    ],
)
def test_complaints_suit_the_thing_that_comes_first(lexicon, caption, complaint):
    complaints = subject_of(caption, lexicon).complaints(lexicon)

    assert complaint in complaints if complaint else not complaints
