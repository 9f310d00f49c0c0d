import pytest

from wisecrack.errors import WisecrackError
from wisecrack.sarcasm.lexicon import Lexicon


def test_an_empty_folder_names_the_command_that_fills_it(tmp_path):
    with pytest.raises(WisecrackError, match=f"wisecrack lexicons --folder {tmp_path}"):
        Lexicon(tmp_path)


def test_the_tables_keep_what_the_packages_say(tiny_lexicon):
    assert tiny_lexicon.tagged("The bad dog fell.") == [
        ("The", "DT"),
        ("bad", "JJ"),
        ("dog", "NN"),
        ("fell", "VBD"),
        (".", "."),
    ]
    assert tiny_lexicon.lemmas("Mice") == {"mice", "mouse"}
    assert tiny_lexicon.valence("hated", "VBD") == -0.625
    assert tiny_lexicon.valence("bad", "NN") == tiny_lexicon.valence("the", "DT") == 0
    assert tiny_lexicon.rating("Good") == 2
    assert tiny_lexicon.antonyms("ugly", "JJ") == ["beautiful"]
    assert "I hate waiting for the bus" in tiny_lexicon.examples()


def test_contractions_are_split_as_the_tagger_learnt_them(lexicon):
    assert lexicon.tagged("It’s run-down, isn't it?")[:2] == [("It", "PRP"), ("’s", "VBZ")]
    assert [token for token, _ in lexicon.tagged("run-down, isn't it")] == [
        "run-down",
        ",",
        "is",
        "n't",
        "it",
    ]


def test_content_words_leave_out_stop_words_and_numbers(lexicon):
    words = lexicon.content_words("Two men are quickly riding 3 very old bikes, aren't they?")
    assert words == ["men", "quickly", "riding", "old", "bikes"]


@pytest.mark.parametrize(
    ("text", "keyword", "held"),
    [
        ("The bananas fell down.", "fall down", True),
        ("One person waves.", "persons", True),
        ("People wave.", "person", True),
        ("The dog's bowl.", "Dog", True),
        ("A traffic-jam again.", "traffic jam", True),
        ("She takes selfies.", "selfie", True),
        ("A spillover.", "spill", False),
        ("They fall asleep down there.", "fall down", False),
        ("Down they fall.", "fall down", False),
        ("Anything.", "", False),
        ("", "dog", False),
    ],
)
def test_holding_a_keyword(lexicon, text, keyword, held):
    assert lexicon.holds(text, keyword) is held


def test_the_real_lexicons(lexicon):
    assert lexicon.lemmas("leaves") >= {"leaves", "leaf", "leave"}
    assert lexicon.valence("ugly", "JJ") < 0 < lexicon.valence("beautiful", "JJ")
    assert lexicon.antonyms("crappy", "JJ") == ["good"]  # by way of "bad"
    assert len(lexicon.examples()) == 48_339
