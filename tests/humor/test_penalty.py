import pytest

from wisecrack.errors import WisecrackError
from wisecrack.humor.penalty import penalty_tokens, spell_out, word_weights
from wisecrack.humor.vocabulary import Vocabulary
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import logit_bias

STOP_WORDS = RESOURCES / "stop_words/en.txt"
COCO = [["A cat on a boat.", "A cat."], ["A cat in the rain."], ["A boat."], ["A cat, a tree."]]
RESOLUTIONS = [
    ["1. It is a Dream.", "2. The dream of a cat.", "3. A boat."],
    ["1. A “dream”-boat, isn’t it?", "2. Zzyzx."],
    ["1. A symbol: the cat’s dream.", "2. Zzyzx."],
    ["1. A costume, a boat."],
]


@pytest.fixture
def vocabulary(checkpoint):
    return Vocabulary(checkpoint.folder(), STOP_WORDS)


def penalise(vocabulary, min_pictures=2, literal=False):
    background = vocabulary.shares(COCO)
    return penalty_tokens(RESOLUTIONS, background, vocabulary, min_pictures=min_pictures, literal=literal)


def test_a_weight_is_the_share_of_pictures_less_the_share_in_coco(vocabulary):
    assert word_weights(penalise(vocabulary)) == {"dream": 3 / 4, "boat": 3 / 4 - 2 / 4}


def test_a_word_of_one_picture_counts_only_if_the_minimum_allows(vocabulary):
    assert word_weights(penalise(vocabulary, min_pictures=1)).keys() == {"dream", "boat", "symbol", "costume"}


def test_each_spelling_of_a_word_is_penalised_and_no_fragment(vocabulary):
    tokens = set(penalise(vocabulary)["token"])

    assert {" dream", " Dream"} <= tokens
    assert {token.strip().lower() for token in tokens} == {"dream", "boat"}


def test_literal_mode_keeps_fragments_and_adds_no_spelling(vocabulary):
    tokens = set(penalise(vocabulary, literal=True)["token"])

    assert {" dream", "z"} <= tokens
    assert " Dream" not in tokens
    assert not any(character.isdigit() for token in tokens for character in token)


def test_stop_words_go_before_and_after_punctuation(vocabulary):
    assert vocabulary.content_words("12. Don’t, dont, YOU'RE well-read") == ["well", "read"]


def test_the_bias_is_negative(vocabulary):
    (dream,) = vocabulary.tokens_in("dream")

    assert logit_bias(penalise(vocabulary), 50)[dream] == -37.5


def test_word_weights_serve_any_tokenizer(vocabulary):
    penalty = spell_out({"moon": 0.5, "unknowable": 0.9}, vocabulary)

    assert word_weights(penalty) == {"moon": 0.5}
    assert vocabulary.tokens_in("moon")[0] in penalty["token_id"]


def test_counts_are_refused_by_another_tokenizer(tiny):
    smolvlm, llava = (Vocabulary(tiny[name], STOP_WORDS) for name in ("smolvlm", "llava"))

    with pytest.raises(WisecrackError, match="another tokenizer"):
        penalty_tokens(RESOLUTIONS, smolvlm.shares(COCO), llava, min_pictures=1, literal=False)
