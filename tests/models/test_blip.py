import json
from dataclasses import replace

import pytest
import torch
import transformers as tf
from safetensors.torch import load_file

from tiny_blip import make_blip
from tiny_models import WORDS
from wisecrack.errors import WisecrackError
from wisecrack.models.backends import load_backend
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example, Reply, Request, Sampling
from wisecrack.training.finetune import finetune
from wisecrack.training.recipe import Recipe

GREEDY, SAMPLED = Sampling(8, temperature=0), Sampling(30)


@pytest.fixture(scope="module")
def blip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blip")
    return find_checkpoint(str(make_blip(folder / "tiny-blip")), None, folder)


@pytest.fixture(scope="module")
def backend(blip, tmp_path_factory):
    return load_backend(blip, "float32", tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def plain(blip):
    model = tf.BlipForConditionalGeneration.from_pretrained(blip.path)
    return model, tf.AutoProcessor.from_pretrained(blip.path)


def replies(backend, *requests, bias=None):
    return [found for _, found in sorted(backend.generate(requests, bias or {}))]


@pytest.mark.parametrize("opening", ["", "a big"])
def test_the_likeliest_caption_is_that_of_transformers(backend, plain, pictures, opening):
    model, processor = plain
    with torch.no_grad():
        inputs = processor(images=pictures[0].load(64), text=opening or None, return_tensors="pt")
        tokens = model.generate(
            **inputs, max_new_tokens=8, suppress_tokens=[processor.tokenizer.sep_token_id]
        )
    request = Request(pictures[0], ("a joke", "any other question"), GREEDY, 0, opening)

    [[first, second]] = replies(backend, request, bias={processor.tokenizer.sep_token_id: -100})

    assert f"{opening} {first.text}".strip() == processor.decode(tokens[0], skip_special_tokens=True)
    assert first == second
    assert first.cut_off


def test_scores_are_the_loss_of_transformers(backend, plain, pictures):
    model, processor = plain
    example = Example(pictures[1], "a joke", ("cat", "Lost in the wrong office again!"), "maybe")

    def loss(answer):
        inputs = processor(images=pictures[1].load(64), text=f"maybe {answer}", return_tensors="pt")
        inputs.input_ids[0, 0] = model.config.text_config.bos_token_id
        labels = inputs.input_ids.clone()
        labels[0, :2] = -100
        return model(**inputs, labels=labels).loss.item()

    assert dict(backend.score([example]))[0] == pytest.approx([-loss(a) for a in example.answers], rel=1e-5)


def test_replies_follow_the_seed_and_the_picture_and_not_their_batch(backend, pictures):
    request = Request(pictures[0], ("",) * 10, SAMPLED, 1)
    others = [replace(request, seed=2), replace(request, picture=pictures[1]), replace(request, opening="a")]

    *different, together = replies(backend, *others, request)

    assert replies(backend, others[0], request)[1] == together == replies(backend, request)[0]
    assert together not in different
    assert {word for reply in together for word in reply.text.split()} <= set(WORDS.split())
    assert len({reply.text for reply in together}) > 5
    assert not any(reply.cut_off for reply in together)


def test_sampling_settings_and_the_bias_are_honoured(backend, plain, pictures):
    def said(sampling, bias=None):
        return replies(backend, Request(pictures[0], ("",), sampling, 0), bias=bias)[0][0]

    cow = {plain[1].tokenizer.convert_tokens_to_ids("cow"): 100}

    assert said(Sampling(8, top_k=1)) == said(Sampling(8, top_p=1e-6)) == said(GREEDY)
    assert said(GREEDY).text
    assert said(Sampling(3), cow) == Reply("cow cow cow", cut_off=True)
    assert said(Sampling(3, stop=("w",)), cow) == Reply("cow")


@pytest.mark.parametrize(("tune", "rate"), [("lora", 0.02), ("full", 0.01)])
def test_it_learns_each_pictures_own_caption(blip, pictures, tmp_path, tune, rate):
    captions = ["lost cow", "happy office party"]
    pairs = [Example(p, "ignored", (text,), "a") for p, text in zip(pictures, captions, strict=False)]
    recipe = Recipe(30, rate, 2, 0, lora_rank=4, lora_alpha=8, seed=0, precision="float32", tune=tune)

    finetune(blip, pairs, pairs[:1], recipe, {}, tmp_path, tmp_path)

    tuned = load_backend(blip, "float32", tmp_path, tmp_path / "adapter")
    said = replies(tuned, *(Request(pair.picture, ("",), GREEDY, 0, "a") for pair in pairs))
    assert said == [[Reply(text)] for text in captions]
    last = json.loads((tmp_path / "adapter/curve.json").read_text())[-1]
    assert dict(tuned.score(pairs))[0] == pytest.approx([-last["loss"]], abs=1e-4)
    assert all("text_decoder" in name for name in load_file(tmp_path / "adapter/adapter_model.safetensors"))


def test_what_it_cannot_read_is_refused_in_one_line(backend, pictures):
    with pytest.raises(WisecrackError, match=r"^tiny-blip only captions pictures"):
        replies(backend, Request(None, ("a joke",), GREEDY, 0))
    with pytest.raises(WisecrackError, match="reads at most 512"):
        replies(backend, Request(pictures[0], ("",), Sampling(600), 0))
    with pytest.raises(WisecrackError, match="reads at most 512"):
        dict(backend.score([Example(pictures[0], "", ("cat " * 600,))]))
