import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.ranking.crowd.junk import make_junk
from wisecrack.ranking.crowd.text import bare, phrases, tidy


@pytest.mark.parametrize(
    "typed", ["It's late.", "IT’S  LATE", "“It's late.”", '"It\'s late".', "'it's late'", " it's\x00late\n"]
)
def test_how_a_caption_was_typed_is_taken_out(typed):
    assert tidy(typed) == "it's late."


def test_punctuation_that_means_something_stays():
    assert tidy('"Late"? You said "soon"') == '"late"? you said "soon"'
    assert bare("Late? It's... soon!") == "late it's soon"


@given(st.lists(st.text(st.characters()), min_size=1))
def test_any_text_has_phrases_of_unit_length(captions):
    rows = phrases([tidy(caption) for caption in captions])
    assert np.allclose((rows * rows).sum(axis=1), 1, atol=1e-4)


def test_phrases_tell_the_order_of_words():
    one, other = phrases(["dog bites man", "man bites dog"]).toarray()
    assert 0 < one @ other < 0.5


@given(st.lists(st.text(), max_size=3))
def test_junk_follows_from_the_captions(captions):
    junk = make_junk(captions, 14)
    assert len(junk) == 14
    assert junk == make_junk(captions, 14)
