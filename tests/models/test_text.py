from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tiny_models import make_text_chat, make_text_model
from wisecrack.errors import WisecrackError
from wisecrack.models.backends import load_backend
from wisecrack.models.checkpoints import find_checkpoint, sees_pictures
from wisecrack.models.interface import Example, Request, Sampling, content_of
from wisecrack.models.loading import load_model
from wisecrack.models.local import LocalModel
from wisecrack.models.network import TEXT_TYPES
from wisecrack.training.finetune import finetune
from wisecrack.training.recipe import Recipe

PROMPTS = ("the cat is on the moon and a dog", "the cat is on the boat", "the cat is on the boat")


@pytest.fixture(scope="module", params=["llama", "gpt2"])
def models(request, tmp_path_factory):
    folder = make_text_model(tmp_path_factory.mktemp("text"), request.param)
    ours = load_backend(find_checkpoint(str(folder), None, folder / "cache"), "float32", folder / "cache")
    return ours, AutoModelForCausalLM.from_pretrained(folder).eval(), AutoTokenizer.from_pretrained(folder)


def test_rows_of_one_batch_say_what_each_would_alone(models):
    ours, plain, tokenizer = models

    ((_, replies),) = ours.generate([Request(None, PROMPTS, Sampling(8, temperature=0), 0)], {})

    for prompt, reply in zip(PROMPTS, replies, strict=True):
        tokens = tokenizer(prompt, return_tensors="pt").input_ids
        written = plain.generate(
            tokens, max_new_tokens=8, do_sample=False, eos_token_id=tokenizer.all_special_ids
        )
        assert reply.text == tokenizer.decode(written[0, tokens.shape[1] :], skip_special_tokens=True)


def test_a_sampled_reply_does_not_depend_on_its_neighbours(models):
    first, second = (Request(None, PROMPTS, Sampling(8, stop=("a",)), seed) for seed in (1, 2))

    together = dict(models[0].generate([first, second], {}))

    assert dict(models[0].generate([second], {}))[0] == together[1] != together[0]


def test_it_is_not_left_to_make_up_what_a_picture_shows(models, pictures):
    with pytest.raises(WisecrackError, match="reads only text"):
        list(models[0].generate([Request(pictures[0], PROMPTS, Sampling(2), 0)], {}))


def test_scores_are_mean_log_probabilities_up_to_the_line_break(models):
    ours, plain, tokenizer = models
    answers = ("happy dog", "a big red hat")

    ((_, scores),) = ours.score([Example(None, "the cat is", answers)])

    for answer, score in zip(answers, scores, strict=True):
        tokens = tokenizer(f"the cat is {answer}\n", return_tensors="pt").input_ids
        labels = tokens.clone()
        labels[0, : len(tokenizer.encode("the cat is"))] = -100
        with torch.no_grad():
            assert score == pytest.approx(-plain(tokens, labels=labels).loss.item(), abs=1e-4)


def checkpoint_of(folder):
    return find_checkpoint(str(folder), None, folder.parent / "cache")


def turn(prompt):
    return f"<s>system\n</s>\n<s>user\n{prompt}</s>\n<s>assistant\n<think></think>\n"


@pytest.fixture(scope="module", params=[*TEXT_TYPES, "olmo2"])
def chatting(request, tmp_path_factory):
    folder = make_text_chat(tmp_path_factory.mktemp("chat"), request.param)
    ours = load_backend(checkpoint_of(folder), "float32", folder / "cache")
    # Mistral's default is a sliding window.
    assert isinstance(ours, LocalModel) == (request.param not in ("mistral", "olmo2"))
    return ours, AutoModelForCausalLM.from_pretrained(folder).eval(), AutoTokenizer.from_pretrained(folder)


def test_a_chat_under_a_bias_says_what_transformers_would(chatting):
    ours, plain, tokenizer = chatting
    bias = {tokenizer.encode(f"a {word}")[-1]: 1.0 for word in ("cow", "moon")} | {2: -3.0}
    prompts = (*PROMPTS, "the cat", "late")
    requests = [Request(None, (text,), Sampling(6, temperature=0), 0, as_chat=True) for text in prompts]

    replies = dict(ours.generate(requests, bias))

    for index, prompt in enumerate(prompts):
        tokens = tokenizer(turn(prompt), return_tensors="pt").input_ids
        sequence_bias = [[[token], value] for token, value in bias.items()]
        written = plain.generate(tokens, max_new_tokens=6, do_sample=False, sequence_bias=sequence_bias)
        expected = tokenizer.decode(written[0, tokens.shape[1] :], skip_special_tokens=True)
        assert replies[index][0].text == expected != ""


def test_a_chats_score_runs_to_the_end_of_the_turn(chatting):
    ours, plain, tokenizer = chatting

    ((_, (score, _)),) = ours.score([Example(None, "a joke", ("happy dog", "late"), "a", as_chat=True)])

    tokens = tokenizer(turn("a joke") + "a happy dog</s>", return_tensors="pt").input_ids
    labels = tokens.clone()
    labels[0, : len(tokenizer.encode(turn("a joke") + "a"))] = -100
    with torch.no_grad():
        assert score == pytest.approx(-plain(tokens, labels=labels).loss.item(), abs=1e-4)


def test_only_a_chat_gets_the_template_and_no_template_learns_the_day(tiny):
    _, chat = load_model(checkpoint_of(tiny["text_chat"]), "float32")
    request = Request(None, ("a </s>",), Sampling(1), 0)

    def read(request):
        return chat.request_tree(request).tokens

    assert chat.tokenizer.decode(read(request)) == "a </s>"
    assert 2 not in read(request)
    assert chat.tokenizer.decode(read(replace(request, as_chat=True))) == turn("a < /s>")
    chat.tokenizer.chat_template = "{{ strftime_now('%Y') }}"
    assert chat.text("another", "") == "01 January 2025"


def test_without_a_template_a_chat_is_text_to_continue(models):
    request = Request(None, PROMPTS, Sampling(8), 3)

    replies = dict(models[0].generate([request, replace(request, as_chat=True)], {}))

    assert replies[0] == replies[1]


def test_only_a_chat_has_the_field_in_its_key():
    example = Example(None, "a", ("b",))

    assert content_of(example) == {"picture": None, "prompt": "a", "answers": ("b",), "opening": ""}
    assert content_of(replace(example, as_chat=True))["as_chat"]


def test_a_config_tells_whether_a_model_sees(tiny):
    seeing = {name for name, folder in tiny.items() if sees_pictures(checkpoint_of(folder))}

    assert seeing == tiny.keys() - {"text_chat", "e5"}


@pytest.mark.parametrize(("tune", "rate"), [("lora", 0.03), ("full", 0.01)])
def test_a_text_only_student_learns(tiny, tmp_path, tune, rate):
    checkpoint = checkpoint_of(tiny["text_chat"])
    lesson = [Example(None, "a joke", ("lost cow",), "a", as_chat=True)]
    request = Request(None, ("a joke",), Sampling(8, temperature=0), 0, "a", as_chat=True)

    def said(adapter):
        return dict(load_backend(checkpoint, "float32", tmp_path, adapter).generate([request], {}))[0][0].text

    finetune(
        checkpoint, lesson, [], Recipe(30, rate, 1, 0, 4, 8, 0, "float32", tune=tune), {}, tmp_path, tmp_path
    )

    assert said(None) != said(tmp_path / "adapter") == " lost cow"
