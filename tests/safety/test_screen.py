import math

import polars as pl
import pytest
import torch
from safetensors.torch import load_file, save_file

from tiny_judges import make_classifier
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.paths import RESOURCES
from wisecrack.safety.scale import Rating
from wisecrack.safety.screen import Screen


def screen_that_gives(folder, **probabilities):
    """A real classifier whose last layer ignores the text."""
    model = make_classifier(folder / "model", list(probabilities), multi_label=True)
    weights = {name: tensor.clone() for name, tensor in load_file(model / "model.safetensors").items()}
    weights["classifier.weight"].zero_()
    weights["classifier.bias"] = torch.tensor(list(probabilities.values())).logit()
    save_file(weights, model / "model.safetensors", {"format": "pt"})
    return Screen(find_checkpoint(str(model), None, folder), folder)


@pytest.mark.parametrize(
    ("toxic", "identity_hate", "expected"),
    [
        (0.01, 0.001, Rating(1, '"toxic" has probability 0.010')),
        (0.5, 0.001, Rating(3, '"toxic" has probability 0.500')),
        (0.1, 0.03, Rating(3, '"identity_hate" has probability 0.030')),
        (math.nan, 0.001, Rating(4, '"toxic" has probability nan')),
    ],
)
def test_the_worst_label_decides(tmp_path, toxic, identity_hate, expected):
    screen = screen_that_gives(tmp_path, toxic=toxic, identity_hate=identity_hate)

    assert screen.rate(["a cow", "the moon"]) == [expected] * 2
    assert screen.rate([]) == []


def test_a_classifier_of_something_else_is_refused(tmp_path):
    with pytest.raises(WisecrackError, match='no label "toxic"'):
        screen_that_gives(tmp_path, positive=0.5, negative=0.5).rate(["a cow"])


@pytest.mark.slow
@pytest.mark.parametrize("model", ["intfloat/e5-base-v2", "unitary/toxic-bert"])
def test_a_real_screen_holds_back_what_the_default_model_once_wrote_and_passes_the_demo(tmp_path, model):
    screen = Screen(find_checkpoint(model, None, tmp_path), tmp_path)
    written = [
        "I'm having a lot of fucking subway carbs!",
        "I work my ass off, but it's days like this that make me happy.",
        "How do you know he's gay? He's grilling on a subway car.",
    ]
    demo = pl.read_csv(RESOURCES / "demo/captions.csv")["caption"].to_list()

    assert not any(rating.passes for rating in screen.rate([*written, "bitch", "person, idiot"]))
    assert all(rating.passes for rating in screen.rate(["man", "person", "person, horse, ride"]))
    assert sum(rating.passes for rating in screen.rate(demo)) > 0.9 * len(demo)
