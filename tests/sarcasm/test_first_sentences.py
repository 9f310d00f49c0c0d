import polars as pl

from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Reply
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.prompts import load_prompt
from wisecrack.sarcasm.first_sentences import first_sentences
from wisecrack.sarcasm.valence import reverse

PROMPT = load_prompt([RESOURCES / "prompts/en"], "stepwise", "sentiment")


class Teacher:
    """It likes "boring" before anything, and "dirty" only when it sees the picture."""

    def generate(self, requests, bias):
        said = {"plain": "n old bus is on a street.", "sour": " bad dog is in the snow."}
        return enumerate([Reply(said[request.picture.sha256])] for request in requests)

    def score(self, examples):
        for index, example in enumerate(examples):
            yield (
                index,
                [
                    5 * ("boring" in text) + ("dirty" in text and bool(example.picture))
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
        ("A clean old bus is on a street.", ["dirty → clean"]),
        ("A good dog is in the snow.", ["bad → good"]),
    ]


def test_every_adjective_that_can_be_chosen_is_reversed(lexicon):
    for option in PROMPT.options:
        for subject in ("man is on a bus.", "kitchen with a sink.", "stack of suitcases."):
            assert len(reverse(f"{option} {subject}", lexicon).edits) == 1
