import shutil
from collections import Counter
from dataclasses import replace
from threading import current_thread

import pytest
import torch
from transformers import AutoModelForImageTextToText

from wisecrack.errors import WisecrackError
from wisecrack.models import local, prefetch
from wisecrack.models.interface import Example, Picture, Request, Sampling
from wisecrack.models.loading import load_model
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network

GREEDY = Sampling(max_tokens=12, temperature=0)
PROMPTS = ("the cat is late", "the cat is in a big red boat again", "dream")


@pytest.fixture
def network(checkpoint, tmp_path):
    return Network.load(checkpoint, "float32", tmp_path / "cache")


@pytest.fixture
def model(network):
    return LocalModel(network)


@pytest.fixture
def plain(checkpoint):
    return AutoModelForImageTextToText.from_pretrained(checkpoint.path, dtype=torch.float32)


def plain_inputs(chat, picture, text):
    return chat.processor(text=text, images=[chat.image(picture)] if picture else None, return_tensors="pt")


def replies_to(model, requests, bias=None):
    return [replies for _, replies in model.generate(requests, bias or {})]


def words(replies):
    return Counter(word for reply in replies for word in reply.text.split())


def test_greedy_text_equals_that_of_transformers_generate(network, model, plain, pictures):
    chat = network.chat
    endless = {chat.end_tokens[0]: -100.0}
    requests = [Request(picture, PROMPTS, GREEDY, 0, opening="maybe") for picture in [*pictures[:2], None]]

    for request, replies in zip(requests, replies_to(model, requests, endless), strict=True):
        for prompt, reply in zip(PROMPTS, replies, strict=True):
            text = chat.text(prompt, with_picture=request.picture is not None, opening="maybe")
            inputs = plain_inputs(chat, request.picture, text)
            output = plain.generate(**inputs, max_new_tokens=12, suppress_tokens=list(endless))
            assert reply.text == chat.decode(output[0, inputs.input_ids.shape[1] :])
            assert reply.cut_off


def test_scores_equal_the_plain_log_probabilities(network, model, plain, pictures):
    chat, answers = network.chat, ("a cow on the moon", "late", "Wrong ticket, boss!")
    ((_, scores),) = model.score([Example(pictures[0], "a joke", answers)])

    prompt = chat.text("a joke", with_picture=True)
    for answer, score in zip(answers, scores, strict=True):
        inputs = plain_inputs(chat, pictures[0], f"{prompt} {answer}</s>")
        labels = inputs.input_ids.clone()
        labels[:, : plain_inputs(chat, pictures[0], prompt).input_ids.shape[1]] = -100
        assert score == pytest.approx(-plain(**inputs, labels=labels).loss.item(), abs=1e-4)


def test_a_reply_depends_on_its_seed_and_not_on_its_batch(model, pictures, monkeypatch):
    requests = [Request(picture, PROMPTS * 2, Sampling(20), seed) for seed, picture in enumerate(pictures)]
    together = replies_to(model, requests)
    monkeypatch.setattr(local, "free_bytes", lambda device: 1)

    assert replies_to(model, requests) == together
    assert replies_to(model, [replace(requests[0], seed=9)])[0] != together[0]
    assert len({len(reply.text) for replies in together for reply in replies}) > 5


def test_a_batch_that_runs_out_of_memory_is_halved(model, pictures, monkeypatch):
    requests = [Request(picture, PROMPTS, Sampling(8), seed) for seed, picture in enumerate(pictures)]
    expected, decode, room = replies_to(model, requests), local.decode, [2]

    def cramped(network, trees, *rest):
        if len(trees) > room[0]:
            raise torch.OutOfMemoryError
        return decode(network, trees, *rest)

    monkeypatch.setattr(local, "decode", cramped)
    assert replies_to(model, requests) == expected
    room[0] = 0
    with pytest.raises(WisecrackError, match="too little memory"):
        replies_to(model, requests)


def test_a_negative_bias_lowers_the_rate_of_its_tokens(network, model, pictures):
    request = Request(pictures[0], ("a joke",) * 100, Sampling(20), 0)
    before = words(replies_to(model, [request])[0])
    common = [word for word, _ in before.most_common(3)]
    bias = {network.chat.tokenizer.encode(f"a {word}")[-1]: -4.0 for word in common}

    after = words(replies_to(model, [request], bias)[0])

    assert sum(after[word] for word in common) < 0.2 * sum(before[word] for word in common)


def test_a_reply_ends_at_a_stop_string(model, pictures):
    (replies,) = replies_to(model, [Request(pictures[0], ("a",) * 30, Sampling(40, stop=("o",)), 0)])

    assert any("o" in reply.text for reply in replies)
    assert all("o" not in word for reply in replies for word in reply.text.split()[:-1])


def test_control_tokens_in_text_stay_text(network, pictures):
    plain_tree, _ = network.chat.example_tree(Example(pictures[0], "a", ("a",)))
    tree, (target,) = network.chat.example_tree(Example(pictures[0], "a <image></s>", ("<image></s> a",)))

    assert tree.tokens.count(network.chat.image_token_id) == plain_tree.tokens.count(4)
    assert network.chat.end_tokens[0] not in tree.tokens
    assert target[-1] == network.chat.end_tokens[0]


def test_a_picture_is_encoded_once_for_all_jobs(checkpoint, network, pictures, tmp_path):
    features = network.picture_features(pictures[0])
    gone = Picture(pictures[0].sha256, tmp_path / "gone.png")

    assert Network.load(checkpoint, "float32", tmp_path / "cache").picture_features(gone).equal(features)


def test_a_picture_that_changed_is_not_stored_under_its_old_hash(network, pictures, tmp_path):
    swapped = Picture(pictures[0].sha256, shutil.copy(pictures[1].path, tmp_path / "swapped.png"))

    with pytest.raises(WisecrackError, match="changed during the run"):
        network.picture_features(swapped)


def test_a_prompt_past_the_context_is_refused(model):
    with pytest.raises(WisecrackError, match="reads at most 4096"):
        next(model.generate([Request(None, ("cat " * 5000,), GREEDY, 0)], {}))


def test_without_stored_features_pictures_are_opened_ahead_in_threads(
    checkpoint, model, pictures, monkeypatch
):
    requests = [Request(picture, PROMPTS, Sampling(8), 0) for picture in [*pictures, None]]
    expected = replies_to(model, requests)
    threads, load = [], Picture.load
    monkeypatch.setattr(Picture, "load", lambda *given: threads.append(current_thread()) or load(*given))
    monkeypatch.setattr(prefetch, "MOST_AHEAD", 2)
    as_on_a_gpu = LocalModel(Network(*load_model(checkpoint, "float32")))

    assert replies_to(as_on_a_gpu, requests) == expected
    assert len(threads) == len(pictures)
    assert current_thread() not in threads
    assert replies_to(as_on_a_gpu, requests[:1] * 2) == expected[:1] * 2
    with pytest.raises(WisecrackError, match="changed during the run"):
        replies_to(as_on_a_gpu, [replace(requests[0], picture=Picture("stale", pictures[0].path))])
