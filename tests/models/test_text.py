import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tiny_models import make_text_model
from wisecrack.errors import WisecrackError
from wisecrack.models.backends import load_backend
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example, Request, Sampling

PROMPTS = ("the cat is on the moon and a dog", "the cat is on the boat", "the cat is on the boat")


@pytest.fixture(scope="module", params=["llama", "gpt2"])
def models(request, tmp_path_factory):
    folder = make_text_model(tmp_path_factory.mktemp("text"), request.param)
    ours = load_backend(find_checkpoint(str(folder), None, folder / "cache"), "float32", folder / "cache")
    return ours, AutoModelForCausalLM.from_pretrained(folder).eval(), AutoTokenizer.from_pretrained(folder)


def test_rows_that_share_one_sequence_say_what_each_would_alone(models):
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
