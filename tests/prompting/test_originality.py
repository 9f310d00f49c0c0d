import json

import pytest

from wisecrack.models.interface import Reply
from wisecrack.paths import WRITER
from wisecrack.prompting.forms import Lines
from wisecrack.prompting.library import PromptLibrary
from wisecrack.prompting.originality import LearnedLines
from wisecrack.prompting.selection import _varied

LEARNED = LearnedLines(["Nice to be out of the room for once.", "Moo.", "Who gave this man a blanket?"])


@pytest.mark.parametrize(
    ("caption", "is_lifted"),
    [
        ("NICE to be out of the room, for once!", True),
        ("Good to be out of the room at last.", True),
        ("Moo!", True),
        ("Who gave this cow the keys to the room for once?", False),
        ("Oink.", False),
    ],
)
def test_a_line_is_lifted_if_most_of_it_is_in_one_learned_line(caption, is_lifted):
    assert LEARNED.has(caption) == is_lifted


def test_a_lifted_line_is_dropped_and_enough_lines_end_the_asking():
    replies = [Reply("Who gave this man a blanket?"), Reply("Rent is due."), Reply("Mind the moon.")]
    content, wanting = (Lines(["Say it."] * 3, "", enough, LEARNED) for enough in (2, None))

    for form in (content, wanting):
        form.take(replies)

    assert list(content.answers) == [1, 2]
    assert wanting.questions()
    assert not content.questions()


def test_a_runner_up_differs_from_the_best():
    captions = ["Rent is due on the moon.", "Rent is due on the moon again.", "Who moved my barn?"]

    assert _varied(captions, [3.0, 2.9, 2.6]) == [0, 2, 1]


def test_the_shipped_writer_is_asked_what_it_learned_and_knows_its_lines():
    first = json.loads((WRITER / "captions.jsonl").read_text(encoding="utf-8").splitlines()[0])

    asked = PromptLibrary(None, "en").get("stepwise", "joke").render({"description": "A cow."})

    assert asked == "A cow.\nWrite a funny caption."
    assert LearnedLines.of(WRITER).has(first["captions"][0])
