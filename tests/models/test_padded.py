import json
import shutil
from dataclasses import replace

import pytest
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText

from tiny_models import make_text_model
from wisecrack.data.store import file_digest
from wisecrack.errors import WisecrackError
from wisecrack.models import padded
from wisecrack.models.backends import load_backend
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example, Picture, Request, Sampling
from wisecrack.models.loading import load_model
from wisecrack.models.local import LocalModel
from wisecrack.models.padded import PaddedModel, PaddedTextModel
from wisecrack.models.picture_chat import PictureChat
from wisecrack.training.finetune import finetune
from wisecrack.training.recipe import Recipe

GREEDY = Sampling(max_tokens=12, temperature=0)
PROMPTS = ("the cat is late", "the cat is in a big red boat again", "dream")
ANSWERS = ("a cow on the moon", "late", "Wrong ticket, boss!", "")


@pytest.fixture
def load(tmp_path):
    def load(folder, precision="float32"):
        return load_backend(find_checkpoint(str(folder), None, tmp_path), precision, tmp_path)

    return load


@pytest.fixture
def qwen(load, tiny):
    return load(tiny["qwen"])


@pytest.fixture(scope="module")
def chat(tiny):
    return PictureChat(tiny["qwen"], [2])


@pytest.fixture(scope="module")
def plain(tiny):
    return AutoModelForImageTextToText.from_pretrained(tiny["qwen"], dtype=torch.float32)


@pytest.fixture
def sized(tmp_path):
    def sized(*size):
        path = tmp_path / f"{size}.png"
        Image.radial_gradient("L").resize(size).save(path)
        return Picture(file_digest(path), path)

    return sized


def replies_to(model, requests, bias=None):
    return [replies for _, replies in model.generate(requests, bias or {})]


@pytest.mark.parametrize("name", ["qwen", "llava", "smolvlm", "gpt2"])
def test_many_replies_to_a_prompt_read_it_once_and_are_the_same(
    name, tiny, pictures, sized, tmp_path, monkeypatch
):
    folder = tiny.get(name) or make_text_model(tmp_path / name, name)
    model, chat = load_model(find_checkpoint(str(folder), None, tmp_path), "float32")
    backend = (PaddedModel if name in tiny else PaddedTextModel)(model, chat)
    shown = [pictures[0], sized(300, 130), None] if name in tiny else [None]
    requests = [Request(picture, PROMPTS[1:2] * 8, Sampling(12), n) for n, picture in enumerate(shown)]
    requests.append(Request(None, PROMPTS[:1] * 8, Sampling(12), 8))
    requests.append(Request(shown[0], PROMPTS, Sampling(12), 9))
    read = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.append(ids[0].numel()))

    shared, shared_tokens = replies_to(backend, requests), sum(read)
    monkeypatch.setattr(padded, "LEAST_ROWS_TO_SHARE", 9)

    assert replies_to(backend, requests) == shared
    assert len({reply.text for reply in shared[0]}) > 4
    assert shared_tokens < 0.8 * (sum(read) - shared_tokens)


def test_shared_prompts_are_read_side_by_side_and_none_is_cut_in_two(tiny, pictures, tmp_path, monkeypatch):
    model, chat = load_model(find_checkpoint(str(tiny["qwen"]), None, tmp_path), "float32")
    requests = [Request(picture, PROMPTS[:1] * 8, Sampling(1), 0) for picture in pictures[:5]]
    rows = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: rows.append(len(ids[0])))
    for name in ("MOST_ROWS", "MOST_SHARING_ROWS_ON_CUDA"):
        monkeypatch.setattr(padded, name, 30)

    replies_to(PaddedModel(model, chat), requests)

    assert rows == [3, 24, 2, 16]


def test_both_back_ends_agree_where_trees_apply(checkpoint, pictures, tmp_path):
    examples = [Example(picture, "a joke", ANSWERS, "maybe") for picture in (pictures[0], None)]
    recipe = Recipe(1, 0.01, 2, 0, lora_rank=4, lora_alpha=8, seed=0, precision="float32")
    finetune(checkpoint, examples, [], recipe, {}, tmp_path, tmp_path)
    trees = load_backend(checkpoint, "float32", tmp_path, tmp_path / "adapter")
    rows = PaddedModel(*load_model(checkpoint, "float32"), tmp_path / "adapter")
    samplings = (GREEDY, Sampling(8, 0.8, top_k=20), Sampling(20, top_p=0.9, stop=("o",)))
    requests = [
        Request(picture, PROMPTS * 2, sampling, seed, opening="maybe")
        for sampling in samplings
        for seed, picture in enumerate([*pictures[:2], None])
    ]
    bias = dict.fromkeys(range(150, 200), -3.0)

    expected = replies_to(trees, requests, bias)

    assert isinstance(trees, LocalModel)
    assert replies_to(rows, requests, bias) == expected != replies_to(rows, requests)
    assert {reply.cut_off for replies in expected for reply in replies} == {True, False}
    torch.testing.assert_close(dict(rows.score(examples)), dict(trees.score(examples)), rtol=0, atol=1e-4)


def test_padded_greedy_text_equals_that_of_one_prompt_at_a_time(qwen, chat, plain, pictures, sized):
    shown = [pictures[0], sized(300, 130), None]
    requests = [Request(picture, PROMPTS, GREEDY, 0, opening="maybe") for picture in shown]

    found = replies_to(qwen, requests, {2: -100.0})

    assert len({reply.text for replies in found for reply in replies}) > 1
    for picture, replies in zip(shown, found, strict=True):
        for prompt, reply in zip(PROMPTS, replies, strict=True):
            text = chat.text(prompt, with_picture=bool(picture), opening="maybe")
            inputs = chat.processor(text=text, images=picture and chat.image(picture), return_tensors="pt")
            output = plain.generate(**inputs, max_new_tokens=12, suppress_tokens=[2])
            assert reply.text == chat.decode(output[0, inputs.input_ids.shape[1] :])
            assert reply.cut_off


def test_scores_equal_the_plain_log_probabilities(qwen, chat, plain, pictures):
    ((_, scores),) = qwen.score([Example(pictures[0], "a joke", ANSWERS)])

    prompt, image = chat.text("a joke", with_picture=True), chat.image(pictures[0])
    start = len(chat.processor(text=prompt, images=image).input_ids[0])
    for answer, score in zip(ANSWERS, scores, strict=True):
        inputs = chat.processor(text=f"{prompt}{answer}</s>", images=image, return_tensors="pt")
        labels = inputs.input_ids.clone()
        labels[:, :start] = -100
        assert score == pytest.approx(-plain(**inputs, labels=labels).loss.item(), abs=1e-4)


def test_a_reply_depends_on_its_seed_and_not_on_its_batch(qwen, pictures, sized, monkeypatch):
    shown = [pictures[0], sized(300, 130), pictures[0]]
    requests = [Request(picture, PROMPTS, Sampling(12), seed) for seed, picture in enumerate(shown)]
    together = replies_to(qwen, requests)
    monkeypatch.setattr(padded, "free_bytes", lambda device: 1)

    assert replies_to(qwen, requests) == together
    assert together[0] != together[2]
    assert {reply.cut_off for replies in together for reply in replies} == {True, False}


def test_the_models_own_generation_settings_are_ignored(load, qwen, tiny, pictures, tmp_path):
    """Also its end token, if that is not the one that the tokenizer ends a turn with."""
    folder = shutil.copytree(tiny["qwen"], tmp_path / "opinionated")
    settings = {"do_sample": True, "num_beams": 2, "repetition_penalty": 9.0, "min_new_tokens": 12}
    (folder / "generation_config.json").write_text(json.dumps(settings | {"eos_token_id": 3}))
    requests = [Request(pictures[0], PROMPTS * 2, Sampling(12), 0)]

    assert replies_to(load(folder), requests) == replies_to(qwen, requests)


def test_thinking_is_off_and_control_tokens_in_text_stay_text(chat):
    controls = "<think></think><|image_pad|><|video_pad|></s>"
    prompt = chat.text(controls, with_picture=True, opening=controls)
    whole, _ = chat.answered(prompt, controls)

    def control_tokens(text):
        return [token for token in chat.encode(text) if token in chat.tokenizer.added_tokens_decoder]

    assert chat.text("a", with_picture=True).endswith("<think></think>\n")
    assert control_tokens(whole) == control_tokens(chat.text("a", with_picture=True))


@pytest.mark.parametrize(("size", "seen"), [((3000, 1500), (768, 384)), ((1, 900), (32, 768))])
def test_a_picture_of_any_shape_is_bounded(load, tiny, chat, sized, size, seen):
    request = Request(sized(*size), ("a",), replace(GREEDY, max_tokens=2), 0)

    assert chat.image(request.picture).size == seen
    assert replies_to(load(tiny["qwen"], "bfloat16"), [request], {2: -100.0})[0][0].text


def test_a_prompt_past_the_context_is_refused(qwen):
    with pytest.raises(WisecrackError, match="reads at most 4096"):
        next(qwen.generate([Request(None, ("a", "cat " * 5000), GREEDY, 0)], {}))
    with pytest.raises(WisecrackError, match="reads at most 4096"):
        next(qwen.score([Example(None, "a", ("cat " * 5000,))]))


def test_a_model_that_cannot_chat_is_refused_in_one_line(load, tiny, tmp_path):
    folder = shutil.copytree(tiny["qwen"], tmp_path / "odd")
    with pytest.raises(WisecrackError, match="tiny-siglip is a siglip model"):
        load(tiny["siglip"])
    (folder / "chat_template.jinja").unlink()
    with pytest.raises(WisecrackError, match="has no chat template"):
        load(folder)
    (folder / "config.json").write_text('{"model_type": "unheard_of"}')
    with pytest.raises(WisecrackError, match=r"^transformers cannot read odd: .*unheard_of.*$"):
        load(folder)
