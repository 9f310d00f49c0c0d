import math
import tracemalloc

import numpy as np
import pytest

from wisecrack.errors import WisecrackError
from wisecrack.evaluation.grounding import grounding_of_subsets


def grounding(pictures, captions):
    return grounding_of_subsets(pictures, captions, np.ones((1, len(pictures)), bool))[0]


def unit_vectors(n, seed):
    vectors = np.random.default_rng(seed).normal(size=(n, 16))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_matches_the_definition_across_blocks():
    pictures, captions = unit_vectors(300, seed=0), unit_vectors(300, seed=1)
    cosines = captions @ pictures.T
    wins = [cosines[i, i] > cosines[i, j] for i in range(300) for j in range(300) if i != j]
    assert grounding(pictures, captions) == pytest.approx(np.mean(wins), abs=2e-5)


def test_the_ends_of_the_scale():
    pictures = unit_vectors(20, seed=0)
    assert (grounding(pictures, pictures), grounding(pictures, -pictures)) == (1, 0)


def test_one_caption_for_every_picture_is_at_chance():
    assert grounding(unit_vectors(20, seed=0), unit_vectors(1, seed=1).repeat(20, axis=0)) == 0.5


def test_copies_of_a_picture_tie():
    pictures = unit_vectors(2, seed=0)[[0, 0, 1]]
    assert grounding(pictures, pictures) == pytest.approx(5 / 6)


@pytest.mark.parametrize("n", [0, 1])
def test_undefined_without_a_second_picture(n):
    assert math.isnan(grounding(unit_vectors(n, seed=0), unit_vectors(n, seed=1)))


def test_unequal_numbers_of_rows_are_refused():
    with pytest.raises(WisecrackError, match="3 pictures but 2 captions"):
        grounding(unit_vectors(3, seed=0), unit_vectors(2, seed=1))


def test_the_pairs_are_never_all_in_memory():
    pictures = unit_vectors(8000, seed=0)
    tracemalloc.start()
    grounding(pictures, pictures)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8000 * 8000
