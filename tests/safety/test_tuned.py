import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from tiny_encoders import make_mpnet
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.safety.screen import MOST_WORDS, WEIGHTS, Screen, parts_of
from wisecrack.safety.training import train
from wisecrack.safety.tuned import TunedEncoder


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A tiny encoder, and weights that have learnt that only a "zzzz" offends."""
    folder = tmp_path_factory.mktemp("tuned")
    encoder = find_checkpoint(str(make_mpnet(folder / "encoder")), None, folder)
    chance = random.Random(0)

    def words():
        return " ".join(chance.choices(["a", "cow", "on", "the", "moon."], k=chance.randint(1, 4)))

    rows = [row for _ in range(300) for row in [(f"{words()} zzzz", 1, "rude"), (words(), 0, "plain")]]
    rows += [(words(), 0, "ordinary") for _ in range(30)]
    examples = pl.DataFrame(rows, ["caption", "offensive", "kind"], orient="row")
    save_file(train(encoder, examples, seed=0), folder / "screen.safetensors")
    return encoder, folder / "screen.safetensors"


def test_it_holds_back_what_it_was_taught_to_even_inside_a_long_text(trained, tmp_path):
    encoder, weights = trained
    long = "on the moon. " * 15
    texts = ["The cow zzzz", "The cow", long, f"{long} A cow zzzz\n{long}"]

    ratings = Screen(encoder, tmp_path, weights).rate(texts)

    assert [rating.passes for rating in ratings] == [False, True, True, False]
    assert Screen(encoder, tmp_path, weights).rate([]) == []


def test_a_score_does_not_depend_on_the_other_texts_and_is_kept(trained, tmp_path):
    texts = ["cow", "a cow on the moon zzzz", ""]
    together = TunedEncoder(*trained, tmp_path / "together").log_odds(texts)
    alone = TunedEncoder(*trained, tmp_path / "alone")
    again = TunedEncoder(*trained, tmp_path / "together")

    assert [alone.log_odds([text])[0] for text in texts] == pytest.approx(together, abs=1e-3)
    assert again.log_odds(texts) == together
    assert "_loaded" not in vars(again)


def test_weights_for_another_encoder_are_refused(trained, tmp_path):
    other = find_checkpoint(str(make_mpnet(tmp_path / "other", seed=1)), None, tmp_path)
    for weights in (trained[1], WEIGHTS):
        with pytest.raises(WisecrackError, match="other is neither a text classifier nor the encoder"):
            Screen(other, tmp_path, weights).rate(["a cow"])


@given(st.lists(st.sampled_from(["cow", "moon.", "why?", " ", "\n", "no!"]), max_size=150).map(" ".join))
def test_the_parts_of_a_text_are_short_and_lose_no_word(text):
    parts = parts_of(text)

    assert " ".join(parts).split() == text.split()
    assert max(len(part.split()) for part in parts) <= MOST_WORDS


def test_no_caption_that_measures_the_screen_was_trained_on():
    def captions(name):
        table = pl.read_csv(WEIGHTS.with_name(f"{name}.csv"))
        return set(table["caption"].str.to_lowercase().str.replace_all(r"\W", ""))

    assert not captions("training") & (captions("held_out") | captions("cutoff") | captions("tuning"))
