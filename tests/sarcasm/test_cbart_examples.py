from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.sarcasm.cbart.examples import EditExamples, Label, deletion, replacement, template, window
from wisecrack.sarcasm.cbart.spacing import detokenised, spaced

MASK, NOISE = -1, range(1000, 1010)
# Each token is its own place, so the tests can tell where it came from.
sentences = st.integers(12, 102).map(lambda length: list(range(length)))
randoms = st.integers().map(Random)


def test_the_template_has_a_mask_for_each_edit():
    assert template([0, 7, 8, 9, 2], [0, 2, 1, 0, 2], MASK) == [0, MASK, 7, MASK, 9, MASK, 2]


@given(st.sampled_from([deletion, replacement, window]), sentences, randoms)
def test_filling_the_masks_gives_the_target(damage, sentence, random):
    example = damage(sentence, NOISE, random)
    slots = template(example.tokens, example.labels, MASK)
    assert MASK in slots
    assert all(slot in (MASK, token) for slot, token in zip(slots, example.target, strict=True))
    assert example.target == sorted(set(example.target) & set(sentence))
    assert (example.tokens[0], example.tokens[-1], example.labels[0]) == (0, sentence[-1], Label.KEEP)
    assert [token in NOISE for token in example.tokens] == [label == 1 for label in example.labels]


@given(sentences, randoms)
def test_a_deletion_restores_the_leftmost_token_of_each_gap(sentence, random):
    example = deletion(sentence, NOISE, random)
    assert 3 <= len(example.tokens) < len(sentence)
    assert set(example.target) == {*example.tokens, *(token + 1 for token in example.tokens[:-1])}


@given(sentences, randoms)
def test_a_replacement_overwrites_15_percent_and_restores_all(sentence, random):
    example = replacement(sentence, NOISE, random)
    assert example.target == sentence
    assert example.labels.count(Label.REPLACE) == (len(sentence) - 2) * 15 // 100


@given(sentences, randoms)
def test_a_window_asks_for_the_first_word_and_the_next_one(sentence, random):
    example = window(sentence, NOISE, random)
    cut_before, cut_after = (example.labels[place] == Label.INSERT for place in (1, -1))
    assert len(example.tokens) >= 8
    assert example.labels.count(Label.INSERT) == cut_before + cut_after
    assert example.target[1] == 1
    stretch = example.target[1 + cut_before : -1]
    assert stretch == list(range(stretch[0], stretch[-1] + 1))
    assert cut_after or stretch[-1] == sentence[-2]


def test_a_sentence_gives_ten_examples_that_depend_on_the_seed_alone():
    first, again, other = (list(EditExamples([range(30), range(40)], NOISE, seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert [Label.REPLACE in example.labels for example in first] == ([False] * 5 + [True] * 5) * 2


@pytest.mark.parametrize(
    ("written", "ordinary"),
    [
        (" well , i do n't think it 's $ 5 !", "well, I don't think it's $5!"),
        ('he said " we didn \'t fall . " today .', 'he said "we didn\'t fall." today.'),
        ("up 3 % , or .5 points , i 'm told", "up 3%, or .5 points, I'm told"),
    ],
)
def test_detokenising(written, ordinary):
    assert detokenised(written) == ordinary


def test_a_corpus_is_spaced_like_the_released_ones():
    ordinary = "Well, it's 3.5 miles to No. 1,000!"
    assert spaced(f" {ordinary}\r\n") == spaced(spaced(ordinary)) == "Well , it's 3.5 miles to No . 1,000 !"
    assert detokenised(spaced(ordinary)) == ordinary
