import pytest

from wisecrack.sarcasm.pronouns import aligned
from wisecrack.sarcasm.retrieval import Corpus

FIRST = "A good bus here."


def test_sentences_that_begin_or_end_with_the_consequence_come_finished(tiny_lexicon):
    sentences = [
        "the crash was very loud",
        "a big crash",
        "and then came the crash",
        "one two three four five six seven eight crash",
        "the day ended in a gatecrash",
        "the day ended  with a crash",
        "the day ended with a crash",
        "Crashes happen on this street!",
        "",
    ]
    corpus = Corpus(sentences, tiny_lexicon)
    assert corpus.about("crash", FIRST, 5) == [
        "The day ended with a crash.",
        "Crashes happen on this street!",
    ]
    assert corpus.about("crash", FIRST, 1) == ["The day ended with a crash."]


def test_sentences_that_merely_hold_it_stand_in(tiny_lexicon):
    corpus = Corpus(["he fell down the stairs", "down the stairs they fall"], tiny_lexicon)
    assert corpus.about("fall down", FIRST, 5) == ["I fell down the stairs."]


@pytest.mark.parametrize("query", ["traffic jam", "", "?"])
@pytest.mark.parametrize("sentences", [[], ["the traffic is very good"], ["it is a bad dog"]])
def test_no_hit_is_an_empty_list(tiny_lexicon, sentences, query):
    corpus = Corpus(sentences, tiny_lexicon)
    assert corpus.about(query, FIRST, 5) == corpus.nearest([query], 5) == []


def test_nearest_ranks_negative_sentences_only(tiny_lexicon):
    sentences = [
        "a bad street",
        "a good dog on the bus",
        "dogs hate the bus",
        "the bus is dirty",
        "an ugly cat",
    ]
    corpus = Corpus(sentences, tiny_lexicon)
    assert corpus.nearest(["the", "dog", "buses"], 5) == ["dogs hate the bus", "the bus is dirty"]
    assert corpus.nearest(["dog", "bus"], 1) == ["dogs hate the bus"]


def test_wordnets_examples_serve_as_a_corpus(lexicon):
    corpus = Corpus(lexicon.examples(), lexicon)
    found = corpus.about("crash", "A man on a surfboard rides a good wave.", 50)
    assert found
    assert all(lexicon.holds(sentence, "crash") for sentence in found)


@pytest.mark.parametrize(
    ("sentence", "first", "expected"),
    [
        ("he is afraid of his dog", "A good bus.", "I am afraid of my dog"),
        ("She always loses her keys", "A good bus.", "I always lose my keys"),
        ("she doesn't know what hit her", "A man and his dog.", "he doesn't know what hit him"),
        ("I worry about myself", "A girl and her cat.", "she worries about herself"),
        ("I don't like it", "A girl and her cat.", "she doesn't like it"),
        ("he was sure that it was his", "Kids on their bikes.", "they were sure that it was theirs"),
        ("we're late for Paris", "A good bus.", "I'm late for Paris"),
        ("he gave me a cold", "A good bus.", "he gave me a cold"),
        ("The man lost his hat", "A good bus.", "The man lost his hat"),
        ("they fell off the shelf", "A good bus.", "they fell off the shelf"),
    ],
)
def test_pronouns_follow_the_first_sentence(lexicon, sentence, first, expected):
    assert aligned(sentence, first, lexicon) == expected
