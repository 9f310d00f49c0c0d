import pytest

from wisecrack.evaluation.specificity import specificity
from wisecrack.evaluation.tokenizers import tokenize
from wisecrack.humor import vocabulary
from wisecrack.prompting.flaws import words
from wisecrack.ranking.crowd.text import bare
from wisecrack.sarcasm.lexicon import TOKEN, words_of

SPLITTERS = {
    "simple": lambda text: tokenize([text], "simple")[0],
    "icu": lambda text: tokenize([text], "icu")[0],
    "flaws": words,
    "penalty": vocabulary._WORD.findall,
    "ranker": lambda text: bare(text).split(),
    "lexicon": words_of,
    "tagger": TOKEN.findall,
}


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("text", ["बिल्ली कटोरे में बैठी है", "பூனை தூங்குகிறது", "قِطَّة صَغِيرَة"])
def test_words_with_combining_marks_stay_whole(splitter, text):
    assert [*map(sorted, SPLITTERS[splitter](text))] == [*map(sorted, text.split())]  # NFKC reorders marks


def test_a_joiner_ends_no_word():
    assert tokenize(["می\u200cخواهم"], "simple") == [["می\u200cخواهم"]]


def test_an_emojis_selector_is_no_word():
    assert tokenize(["love \u2764\ufe0f \u2139\ufe0f"], "simple") == [["love", "i"]]


def test_ten_different_hindi_words():
    assert specificity(["बिल्ली कटोरे में बैठी है", "गाय फिर देर से आई"]).div1 == 1
