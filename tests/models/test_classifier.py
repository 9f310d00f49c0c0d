import subprocess
import sys

import pytest
import torch
import transformers as tf

import tiny_judges
from wisecrack.errors import WisecrackError
from wisecrack.models import classifier as module
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.classifier import Classifier

TEXTS = ["the cat is late again", "", ("a big dog", "a small fish in the rain"), "snow " * 50, "a hat"]


@pytest.fixture(scope="module")
def moods(tmp_path_factory):
    return tiny_judges.make_classifier(tmp_path_factory.mktemp("moods"), ["SAD", "Glad", "bored"])


def classifier_of(folder, cache, precision="float32"):
    return Classifier(find_checkpoint(str(folder), None, cache), cache, precision)


@torch.no_grad()
def plain_logits(folder, texts):
    model = tf.AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer = tf.AutoTokenizer.from_pretrained(folder)
    return torch.cat([model(**tokenizer([text], return_tensors="pt")).logits for text in texts])


def test_batches_give_what_the_model_says_of_each_text_alone(moods, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "WINDOW", 16)
    texts = TEXTS + ["rain " * length for length in range(60, 30, -1)]
    rows = classifier_of(moods, tmp_path).probabilities(texts)
    for row, expected in zip(rows, plain_logits(moods, texts).softmax(dim=-1).tolist(), strict=True):
        assert row == pytest.approx(dict(zip(["sad", "glad", "bored"], expected, strict=True)), abs=1e-4)


@pytest.mark.parametrize(("labels", "multi_label"), [(["rude", "loud"], True), (["rude"], False)])
def test_labels_that_do_not_compete_are_judged_one_by_one(labels, multi_label, tmp_path):
    folder = tiny_judges.make_classifier(tmp_path / "model", labels, multi_label)
    expected = plain_logits(folder, TEXTS).sigmoid()[:, 0].tolist()
    assert classifier_of(folder, tmp_path).probability_of("rude", TEXTS) == pytest.approx(expected, abs=1e-4)


def test_the_default_precision_only_rounds(moods, tmp_path):
    exact = classifier_of(moods, tmp_path).probability_of("sad", TEXTS)
    assert classifier_of(moods, tmp_path, "auto").probability_of("sad", TEXTS) == pytest.approx(
        exact, abs=0.05
    )


def test_a_long_text_keeps_its_start_and_the_end_token(moods, tmp_path):
    expected = plain_logits(moods, ["cat " + "dog " * (tiny_judges.POSITIONS - 5)]).softmax(dim=-1)[0, 0]
    found = classifier_of(moods, tmp_path).probability_of("sad", ["cat " + "dog " * 5000])
    assert found == pytest.approx([expected.item()], abs=1e-5)


def test_stored_results_need_no_torch(moods, tmp_path):
    rows = classifier_of(moods, tmp_path).probabilities(TEXTS)
    script = f"""
import pathlib, sys
sys.modules["torch"] = None
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.classifier import Classifier
checkpoint = {find_checkpoint(str(moods), None, tmp_path)}
print(Classifier(checkpoint, pathlib.Path(sys.argv[1]), "float32").probabilities({TEXTS}))
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == f"{rows}\n"


def test_another_model_does_not_get_those_results(moods, tmp_path):
    classifier_of(moods, tmp_path).probabilities(["a cat"])
    other = tiny_judges.make_classifier(tmp_path / "other", ["no", "yes"])
    assert list(classifier_of(other, tmp_path).probabilities(["a cat"])[0]) == ["no", "yes"]


@pytest.mark.parametrize("make", [tiny_judges.make_bert, tiny_judges.make_clip])
def test_a_model_of_another_kind_is_refused(make, tmp_path):
    with pytest.raises(WisecrackError, match=r"^other is not a text classifier: [^\n]+$"):
        classifier_of(make(tmp_path / "other"), tmp_path).probabilities(["a cat"])
