import pytest
import torch
import transformers as tf

import tiny_judges
from tiny_models import make_siglip
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.embeddings import Embedder

CAPTIONS = ["A cat.", "The boat is lost in the rain again."]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return tiny_judges.make_clip(tmp_path_factory.mktemp("clip"))


def embedder_of(folder, cache):
    return Embedder(find_checkpoint(str(folder), None, cache), cache)


@pytest.mark.parametrize(("make", "padding"), [(tiny_judges.make_clip, False), (make_siglip, "max_length")])
@torch.no_grad()
def test_rows_are_what_the_model_makes_of_each_pair_alone(make, padding, pictures, tmp_path):
    folder = make(tmp_path / "model")
    embedder = embedder_of(folder, tmp_path)
    assert embedder.is_clip is (make is tiny_judges.make_clip)
    model, processor = tf.AutoModel.from_pretrained(folder), tf.AutoProcessor.from_pretrained(folder)
    rows = zip(embedder.captions(CAPTIONS), embedder.pictures(pictures[:2]), strict=True)
    for caption, picture, (read, seen) in zip(CAPTIONS, pictures, rows, strict=False):
        tokens = processor.tokenizer(caption, padding=padding, max_length=64, return_tensors="pt").input_ids
        expected = model(input_ids=tokens, **processor(images=picture.load(768), return_tensors="pt"))
        assert read == pytest.approx(expected.text_embeds[0].numpy(), abs=1e-5)
        assert seen == pytest.approx(expected.image_embeds[0].numpy(), abs=1e-5)


def test_clip_reads_75_tokens_and_then_the_end_token(clip, tmp_path):
    captions = ["x " * 74 + ending for ending in ("y", "y z " * 99, "z")]
    full, too_long, other = embedder_of(clip, tmp_path).captions(captions)
    assert too_long == pytest.approx(full, abs=1e-6)
    assert other != pytest.approx(full, abs=1e-3)


def test_clip_reads_on_after_a_written_end_token(clip, tmp_path):
    cat, dog = embedder_of(clip, tmp_path).captions(["a <|endoftext|> cat", "a <|endoftext|> dog"])
    assert cat != pytest.approx(dog, abs=1e-3)


@pytest.mark.parametrize("make", [tiny_judges.make_bert, tiny_judges.make_bart_nli])
def test_a_model_of_another_kind_is_refused(make, tmp_path):
    with pytest.raises(WisecrackError, match="other is not a SigLIP or CLIP model"):
        embedder_of(make(tmp_path / "other"), tmp_path).captions(CAPTIONS)
