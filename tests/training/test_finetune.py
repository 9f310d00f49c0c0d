import json
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from peft import PeftModel, load_peft_weights
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoModelForImageTextToText
from transformers.models.llama.modeling_llama import LlamaMLP

from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example, Request, Sampling
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network
from wisecrack.models.trees import Forest
from wisecrack.training import checkpoints, passes
from wisecrack.training.finetune import finetune
from wisecrack.training.recipe import Recipe
from wisecrack.training.trainer import TreeTrainer

RECIPE = Recipe(
    epochs=2,
    learning_rate=0.01,
    batch_size=4,
    warmup_share=0,
    lora_rank=4,
    lora_alpha=8,
    seed=0,
    precision="float32",
)
ANSWERS = ("a dream", "the cat is in a dream again", "late", "a big red dream boat on the moon", "wrong hat")
on_one_model = pytest.mark.parametrize("checkpoint", ["smolvlm"], indirect=True)


@pytest.fixture
def examples(pictures):
    """Four, with unequal prompts and unequal numbers of answers."""
    shown = [*pictures[:3], None]
    return [Example(picture, "a joke" + " maybe" * 3 * n, ANSWERS[n:]) for n, picture in enumerate(shown)]


@pytest.fixture
def load(checkpoint, tmp_path):
    return lambda: Network.load(checkpoint, "float32", tmp_path / "cache")


@pytest.fixture
def run(checkpoint, examples, tmp_path):
    def run(name="run", train=examples, dev=examples[:1], penalty=None, **changes):
        recipe = replace(RECIPE, **changes)
        finetune(checkpoint, train, dev, recipe, penalty or {}, tmp_path / name, tmp_path / "cache")
        return tmp_path / name / "adapter"

    return run


def curve(adapter, split=None):
    return [p for p in json.loads((adapter / "curve.json").read_text()) if split in (None, p["split"])]


def weights(adapter):
    return load_peft_weights(str(adapter))


def gradients(model):
    return {name: weight.grad for name, weight in model.named_parameters() if weight.requires_grad}


def test_the_adapter_learns_and_changes_what_the_model_says(run, load, pictures):
    lesson = [Example(pictures[0], "a joke", ("lost cow",))]
    request = Request(pictures[0], ("a joke",), Sampling(8, temperature=0), 0)

    adapter = run(train=lesson, dev=lesson, epochs=40, learning_rate=0.03)

    before, after = (dict(LocalModel(load(), a).generate([request], {}))[0][0].text for a in (None, adapter))
    assert before.strip() != after.strip() == "lost cow"
    (score,) = dict(LocalModel(load(), adapter).score(lesson))[0]
    first, last = curve(adapter, "dev")
    assert first["loss"] > last["loss"] == pytest.approx(-score, abs=1e-4)


def test_the_folder_holds_an_adapter_of_the_language_projections_alone(run, checkpoint, tmp_path, capfd):
    adapter = run(precision="bfloat16")

    assert list(adapter.parent.iterdir()) == [adapter]
    assert len(weights(adapter)) == 2 * 7 * 2  # layers, projections, matrices
    assert all("text_model.layers" in name or "language_model.layers" in name for name in weights(adapter))
    assert all(weight.dtype == torch.float32 and weight.any() for weight in weights(adapter).values())
    assert all(str(tmp_path.parent).encode() not in file.read_bytes() for file in adapter.iterdir())
    assert (
        json.loads((adapter / "adapter_config.json").read_text())["base_model_name_or_path"]
        == checkpoint.name
    )
    assert capfd.readouterr().out == ""


@on_one_model
@pytest.mark.parametrize(("n_dev", "dev_steps"), [(0, []), (1, [0, 2, 3]), (2, [0, 3])])
def test_the_curve_has_every_step_and_a_cheap_dev_set_every_epoch(run, examples, n_dev, dev_steps):
    adapter = run(dev=examples[:n_dev], epochs=1.5, batch_size=3, position_width=2)

    assert [(p["step"], p["epoch"]) for p in curve(adapter, "train")] == [(1, 0.5), (2, 1), (3, 1.5)]
    assert [point["step"] for point in curve(adapter, "dev")] == dev_steps
    assert all(point["loss"] > point["cross_entropy"] > 0 for point in curve(adapter))


@pytest.mark.parametrize("width", [None, 2])
def test_trees_give_the_loss_and_gradients_of_padded_sequences(
    run, load, checkpoint, examples, tmp_path, width
):
    examples = examples[:3]
    adapter = run(epochs=1)  # a new adapter is half zeros, and so would half its gradients be
    network = load()
    trainer = TreeTrainer(network, examples, [], replace(RECIPE, position_width=width), {}, tmp_path)
    trainer.model.load_adapter(adapter, "default", is_trainable=True)
    plain = AutoModelForImageTextToText.from_pretrained(checkpoint.path, dtype=torch.float32)
    plain = PeftModel.from_pretrained(plain, adapter, is_trainable=True)

    chat = network.chat
    rows = [(e.picture, chat.text(e.prompt, with_picture=True), a) for e in examples for a in e.answers]
    padded = {"images": [[chat.image(row[0])] for row in rows], "padding": True, "return_tensors": "pt"}
    inputs = chat.processor(text=[f"{prompt} {answer}</s>" for _, prompt, answer in rows], **padded)
    starts = chat.processor(text=[prompt for _, prompt, _ in rows], **padded).attention_mask.sum(dim=1)
    positions = inputs.attention_mask.cumsum(dim=1) - starts[:, None]
    is_answer = (positions > 0) & inputs.attention_mask.bool()
    output = plain(**inputs, labels=inputs.input_ids.where(is_answer, -100))
    expected = output.loss
    if width:
        rivals = output.logits[:, :-1].double().softmax(dim=-1).scatter(2, inputs.input_ids[:, 1:, None], 0)
        terms = torch.tanh(positions[:, 1:] / (2 * width)) * torch.log1p(-rivals).sum(dim=-1)
        expected = expected - terms[is_answer[:, 1:]].mean()
    expected.backward()

    loss = trainer.training_step(trainer.model, trainer.data_collator(examples))

    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    torch.testing.assert_close(gradients(trainer.model), gradients(plain), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "value", "runs_of_a_layer"),
    [("MOST_TOKENS_ON_A_CPU", 1, 4), ("SHARE_OF_FREE_MEMORY", 0, 8), ("MOST_ANSWER_TOKENS_IN_A_TREE", 1, 1)],
    ids=["one example a pass", "layers recomputed", "one answer a tree"],
)
def test_four_batches_of_one_equal_one_batch_of_four(run, monkeypatch, name, value, runs_of_a_layer):
    settings = {"dev": [], "penalty": {2: 0.3, 130: 0.5}, "negative_sampling": 5, "position_width": 2}
    calls, forward = [], LlamaMLP.forward
    monkeypatch.setattr(LlamaMLP, "forward", lambda *arguments: calls.append(1) or forward(*arguments))
    whole = run("whole", **settings)
    whole_calls = len(calls)
    monkeypatch.setattr(passes, name, value)
    cut = run("cut", **settings)

    assert len(calls) - whole_calls == runs_of_a_layer * whole_calls
    assert [p["loss"] for p in curve(cut)] == pytest.approx([p["loss"] for p in curve(whole)], rel=1e-5)
    torch.testing.assert_close(weights(cut), weights(whole), rtol=0, atol=1e-4)


def test_single_answers_need_no_mask_and_give_the_same_gradients(load, examples, tmp_path, monkeypatch):
    singles = [replace(example, answers=(answer,)) for example in examples for answer in example.answers]

    def step(examples):
        trainer = TreeTrainer(load(), examples, [], RECIPE, {}, tmp_path)
        return trainer.training_step(trainer.model, trainer.data_collator(examples)), gradients(trainer.model)

    on_trees = step(examples)
    monkeypatch.delattr(Forest, "grow")
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        torch.testing.assert_close(step(singles), on_trees, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("checkpoint", ["llava"], indirect=True)
def test_the_papers_schedule(run, pictures):
    captions = [Example(pictures[n % 6], "a joke", (ANSWERS[n % 5],)) for n in range(300)]

    adapter = run(
        train=captions, dev=captions[:5], epochs=1, batch_size=128, learning_rate=2e-5, warmup_share=0.03
    )

    first, last = curve(adapter, "dev")
    assert [point["step"] for point in curve(adapter, "train")] == [1, 2, 3]
    assert first["loss"] > last["loss"]


@pytest.mark.slow
@pytest.mark.parametrize("checkpoint", ["llava"], indirect=True)
@pytest.mark.parametrize("answers", [1, 2])
def test_compiled_layers_learn_the_same_and_share_their_code(run, examples, monkeypatch, answers):
    torch.compiler.reset()
    examples[:] = [replace(example, answers=example.answers[:answers]) for example in examples]
    monkeypatch.setattr(passes, "MOST_TOKENS_ON_A_CPU", 1)
    plain = run("plain")
    monkeypatch.setattr("wisecrack.training.trainer.is_worth_compiling", lambda device, tokens: True)

    # Two layers meet four lengths. Only the first layer, whose input needs no gradient, is compiled apart.
    with torch._dynamo.config.patch(recompile_limit=4, fail_on_recompile_limit_hit=True):
        compiled = run("compiled")

    assert torch._dynamo.utils.counters["stats"]["unique_graphs"]
    torch.testing.assert_close(weights(compiled), weights(plain), rtol=0, atol=1e-4)


def test_negative_sampling_lowers_the_probability_of_the_penalty_tokens(run, load, examples):
    tokens = [load().chat.tokenizer.encode(f"a {word}")[-1] for word in ("dream", "cat")]

    def probability(alpha):
        adapter = run(
            f"{alpha}", penalty=dict.fromkeys(tokens, 1.0), negative_sampling=alpha, epochs=10, dev=[]
        )
        network = load()
        LocalModel(network, adapter)
        with torch.no_grad():
            states = network.branch_states([network.chat.example_tree(e)[0] for e in examples])
            return network.logits(states).softmax(dim=1)[:, tokens].sum(dim=1).mean()

    assert probability(5) < 0.5 * probability(0)


@on_one_model
@pytest.mark.parametrize("last_step", [2, 3], ids=["at an epoch's end", "within an epoch"])
def test_a_stopped_run_resumes_to_the_same_result(run, monkeypatch, tmp_path, last_step):
    settings = {"epochs": 3, "batch_size": 2, "warmup_share": 0.2}
    undisturbed = run("undisturbed", **settings)
    steps, training_step = [], TreeTrainer.training_step

    def stopping_once(trainer, *arguments):
        steps.append(trainer.state.global_step)
        if len(steps) == last_step + 1:
            raise KeyboardInterrupt
        return training_step(trainer, *arguments)

    monkeypatch.setattr(TreeTrainer, "training_step", stopping_once)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        run(**settings)
    assert not (tmp_path / "run/adapter").exists()
    (tmp_path / "run/checkpoints/checkpoint-4").mkdir()
    (tmp_path / "run/checkpoints/checkpoint-5").mkdir()
    (tmp_path / "run/checkpoints/checkpoint-5/trainer_state.json").write_text('{"global_step": 5, "lo')

    resumed = run(**settings)

    assert steps == [*range(last_step + 1), *range(last_step, 6)]
    assert curve(resumed) == curve(undisturbed)
    torch.testing.assert_close(weights(resumed), weights(undisturbed), rtol=0, atol=0)


@on_one_model
def test_bad_runs_are_refused_in_one_line_and_leave_no_adapter(run, tmp_path):
    with pytest.raises(WisecrackError, match="nothing to learn from"):
        run(train=[Example(None, "a joke", ())])
    with pytest.raises(WisecrackError, match=r"starts 'cat cat .* reads at most 4096$"):
        run(dev=[Example(None, "a joke", ("late", "cat " * 5000))])
    with pytest.raises(WisecrackError, match="loss is nan at step"):
        run(learning_rate=1e30)
    with pytest.raises(WisecrackError, match="float16 needs CUDA"):
        run(precision="float16")

    assert not (tmp_path / "run/adapter").exists()


def test_another_architecture_is_refused_by_name(tiny, examples, tmp_path):
    qwen = find_checkpoint(str(tiny["qwen"]), None, tmp_path)

    with pytest.raises(WisecrackError, match=r"^tiny-qwen is a qwen3_5 model; only .* can be fine-tuned$"):
        finetune(qwen, examples, [], RECIPE, {}, tmp_path, tmp_path)


def test_a_recipe_needs_no_torch():
    code = "import sys, wisecrack.training.recipe; print('torch' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
