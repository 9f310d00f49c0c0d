import pytest
import torch
import transformers as tf

import tiny_judges
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.classifier import Classifier
from wisecrack.sarcasm.contradiction import contradiction

PAIRS = [("A good day.", "The boat is lost in the rain again."), ("A happy cat.", "It is late.")]


def classifier_of(source, cache, precision="float32"):
    return Classifier(find_checkpoint(str(source), None, cache), cache, precision)


@pytest.mark.parametrize(("make", "index"), [(tiny_judges.make_nli, 1), (tiny_judges.make_bart_nli, 0)])
@torch.no_grad()
def test_the_label_is_found_wherever_it_stands(make, index, tmp_path):
    folder = make(tmp_path / "nli")
    model = tf.AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer = tf.AutoTokenizer.from_pretrained(folder)
    rows = [model(**tokenizer(*pair, return_tensors="pt")).logits[0].softmax(dim=0) for pair in PAIRS]
    expected = [row[index].item() for row in rows]
    assert contradiction(classifier_of(folder, tmp_path), PAIRS) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("make", [tiny_judges.make_nli, tiny_judges.make_bart_nli])
def test_odd_neighbours_change_nothing(make, tmp_path):
    folder = make(tmp_path / "nli")
    odd = [("A cat.", "It is </s> late."), ("long " * 999, "longer " * 999), ("A cat.", ""), "No pair."]
    alone = contradiction(classifier_of(folder, tmp_path / "first"), PAIRS)
    together = contradiction(classifier_of(folder, tmp_path / "second"), PAIRS + odd)
    assert together[:2] == pytest.approx(alone, abs=1e-4)
    assert all(0 < probability < 1 for probability in together)


def test_a_classifier_of_something_else_is_refused(tmp_path):
    folder = tiny_judges.make_classifier(tmp_path / "moods", ["SAD", "GLAD"])
    with pytest.raises(WisecrackError, match='moods has no label "contradiction", only sad, glad'):
        contradiction(classifier_of(folder, tmp_path), PAIRS)


@pytest.mark.slow
def test_the_default_model_knows_a_contradiction(tmp_path):
    pairs = [("A man sleeps in his bed.", text) for text in ("He is running outside.", "A man is resting.")]
    denied, agreed = contradiction(classifier_of("facebook/bart-large-mnli", tmp_path, "auto"), pairs)
    assert denied > 0.9 > 0.1 > agreed
