import json
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from peft import PeftModel, load_peft_weights
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoModelForImageTextToText
from transformers.models.llama.modeling_llama import LlamaMLP

from wisecrack.errors import WisecrackError
from wisecrack.models.backends import load_backend
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example, Request, Sampling
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network
from wisecrack.models.trees import Forest
from wisecrack.training import passes
from wisecrack.training.checkpoints import Clock
from wisecrack.training.finetune import finetune
from wisecrack.training.learner import Learner
from wisecrack.training.recipe import Recipe
from wisecrack.training.trainer import Trainer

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
ON_CUDA = torch.cuda.is_available()
MOST_TOKENS = "MOST_TOKENS_ON_A_GPU" if ON_CUDA else "MOST_TOKENS_ON_A_CPU"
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
    return load_peft_weights(str(adapter), device="cpu")


@contextmanager
def small_files():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def gradients(model):
    return {name: weight.grad.cpu() for name, weight in model.named_parameters() if weight.requires_grad}


@pytest.mark.parametrize(("tune", "rate"), [("lora", 0.03), ("full", 0.01)])
def test_the_adapter_learns_and_changes_what_the_model_says(run, checkpoint, pictures, tmp_path, tune, rate):
    lesson = [Example(pictures[0], "a joke", ("lost cow",))]
    request = Request(pictures[0], ("a joke",), Sampling(8, temperature=0), 0)

    def backend(adapter):
        return load_backend(checkpoint, "float32", tmp_path / "cache", adapter)

    def said(adapter):
        return dict(backend(adapter).generate([request], {}))[0][0].text.strip()

    before = said(None)  # which also stores the features of the untuned projector

    adapter = run(train=lesson, dev=lesson, epochs=30, learning_rate=rate, tune=tune)

    assert said(None) == before != said(adapter) == "lost cow"
    (score,) = dict(backend(adapter).score(lesson))[0]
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


def test_full_tuning_moves_all_but_the_tower_by_steps_finer_than_its_format(run, checkpoint, examples):
    # A single step of this size would be rounded away from most bfloat16 weights.
    adapter = run(
        train=examples[:1], dev=[], tune="full", precision="bfloat16", epochs=12, learning_rate=1e-4
    )

    base = dict(Network.load(checkpoint, "bfloat16", None).model.cpu().named_parameters())
    assert set(weights(adapter)) == {name for name in base if "vision" not in name}
    for name, weight in weights(adapter).items():
        assert weight.dtype == torch.bfloat16
        if "proj" in name and weight.ndim == 2:
            assert (weight != base[name])[base[name].abs() > 1 / 32].float().mean() > 0.3


@on_one_model
def test_weights_tuned_from_another_model_are_refused(run, tiny, tmp_path):
    llava = find_checkpoint(str(tiny["llava"]), None, tmp_path)

    with pytest.raises(WisecrackError, match="was tuned from another model"):
        load_backend(llava, "float32", tmp_path, run(tune="full", epochs=1))


@on_one_model
@pytest.mark.parametrize(("n_dev", "dev_steps"), [(0, []), (1, [0, 2, 3]), (2, [0, 3])])
def test_the_curve_has_every_step_and_a_cheap_dev_set_every_epoch(run, examples, n_dev, dev_steps):
    adapter = run(dev=examples[:n_dev], epochs=1.5, batch_size=3, position_width=2)

    assert [(p["step"], p["epoch"]) for p in curve(adapter, "train")] == [(1, 0.5), (2, 1), (3, 1.5)]
    assert [point["step"] for point in curve(adapter, "dev")] == dev_steps
    assert all(point["loss"] > point["cross_entropy"] > 0 for point in curve(adapter))


@pytest.mark.parametrize(("tune", "width"), [("lora", None), ("lora", 2), ("full", 2)])
def test_trees_give_the_loss_and_gradients_of_padded_sequences(run, checkpoint, examples, tune, width):
    examples, network = examples[:3], Network.load(checkpoint, "float32", None)
    trainer = Trainer(network, examples, [], replace(RECIPE, position_width=width, tune=tune), {})
    plain = AutoModelForImageTextToText.from_pretrained(checkpoint.path, dtype=torch.float32)
    plain.get_encoder(modality="image").requires_grad_(False)
    if tune == "lora":
        adapter = run(epochs=1)  # a new adapter is half zeros, and so would half its gradients be
        trainer.adapters.load_adapter(adapter, "default", is_trainable=True)
        PeftModel.from_pretrained(plain, adapter, is_trainable=True)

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

    loss, _ = trainer.differentiate(examples)

    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    torch.testing.assert_close(gradients(network.model), gradients(plain), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "value", "runs_of_a_layer"),
    [(MOST_TOKENS, 1, 4), ("SHARE_OF_FREE_MEMORY", 0, 8), ("MOST_ANSWER_TOKENS_IN_A_TREE", 1, 1)],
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


@on_one_model
@pytest.mark.parametrize(("fits", "faults"), [(2, 1), (1, 2), (0, 4)])
def test_a_step_that_runs_out_of_memory_starts_again_in_smaller_passes(run, monkeypatch, fits, faults):
    whole, forward, failed = run("whole", dev=[]), Learner.forward, []

    def cramped(learner, lessons):
        if len(lessons) > fits:
            failed.append(len(lessons))
            raise torch.OutOfMemoryError
        return forward(learner, lessons)

    monkeypatch.setattr(Learner, "forward", cramped)
    if fits:
        torch.testing.assert_close(weights(run("cut", dev=[])), weights(whole), rtol=0, atol=1e-4)
    else:
        with pytest.raises(WisecrackError, match="too little memory"):
            run("cut", dev=[])
    assert faults <= len(failed) <= faults + 2


def test_single_answers_need_no_mask_and_give_the_same_gradients(load, examples, monkeypatch):
    singles = [replace(example, answers=(answer,)) for example in examples for answer in example.answers]

    def step(examples):
        network = load()
        return Trainer(network, examples, [], RECIPE, {}).differentiate(examples), gradients(network.model)

    on_trees = step(examples)
    monkeypatch.delattr(Forest, "grow")
    # CUDA's flash kernel takes no float32.
    with sdpa_kernel(SDPBackend.MATH if ON_CUDA else SDPBackend.FLASH_ATTENTION):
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
    monkeypatch.setattr(passes, MOST_TOKENS, 1)
    plain = run("plain")
    monkeypatch.setattr("wisecrack.training.trainer.is_worth_compiling", lambda student, tokens: True)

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


@pytest.fixture
def stop(run, monkeypatch):
    """Stops a run after some steps, each of them saved. Returns the list to which later steps are added."""

    def stop(last_step, **settings):
        steps, step = [], Trainer.step

        def stopping_once(*arguments):
            steps.append(1)
            if len(steps) == last_step + 1 and not stopped:
                raise KeyboardInterrupt
            return step(*arguments)

        monkeypatch.setattr(Trainer, "step", stopping_once)
        monkeypatch.setattr(Clock, "is_due", lambda _: True)
        stopped = False
        with pytest.raises(KeyboardInterrupt):
            run(**settings)
        stopped = True
        steps.clear()
        return steps

    return stop


@on_one_model
@pytest.mark.parametrize(
    ("last_step", "changes"),
    [(2, {}), (3, {}), (3, {"tune": "full", "precision": "bfloat16"})],
    ids=["at an epoch's end", "within an epoch", "full tuning"],
)
def test_a_stopped_run_resumes_to_the_same_result(run, stop, tmp_path, last_step, changes):
    settings = {"epochs": 3, "batch_size": 2, "warmup_share": 0.2, **changes}
    undisturbed = run("undisturbed", **settings)
    steps = stop(last_step, **settings)
    assert not (tmp_path / "run/adapter").exists()
    (saved,) = (tmp_path / "run/checkpoints").iterdir()
    shutil.copytree(saved, saved.with_name("step-000000004"), ignore=shutil.ignore_patterns("seal.json"))
    saved.with_name("adapter").mkdir()

    resumed = run(**settings)

    assert len(steps) == 6 - last_step
    assert curve(resumed) == curve(undisturbed)
    torch.testing.assert_close(weights(resumed), weights(undisturbed), rtol=0, atol=0)


@on_one_model
@pytest.mark.parametrize("change", ["damage", "data", "settings"])
def test_a_damaged_or_foreign_checkpoint_is_not_resumed(run, stop, examples, tmp_path, change):
    steps = stop(1, dev=[])
    if change == "damage":
        (part,) = tmp_path.glob("run/checkpoints/*/part-*")
        part.write_bytes(part.read_bytes()[::-1])

    run(dev=[], **{"data": {"train": examples[1:]}, "settings": {"seed": 1}}.get(change, {}))

    assert len(steps) == 2


def test_slow_saves_come_less_often(monkeypatch):
    now = 0
    monkeypatch.setattr("wisecrack.training.checkpoints.time", SimpleNamespace(monotonic=lambda: now))
    clock = Clock()

    for seconds, pause in [(1, 180), (100, 1000)]:
        with clock.saving():
            now += seconds
        now += pause - 1
        assert not clock.is_due()
        now += 1
        assert clock.is_due()


@on_one_model
@pytest.mark.parametrize("saves", [True, False], ids=["a checkpoint", "the adapter"])
def test_a_write_that_is_cut_short_is_one_line_and_leaves_no_adapter(run, monkeypatch, tmp_path, saves):
    monkeypatch.setattr(Clock, "is_due", lambda _: saves)

    with pytest.raises(WisecrackError, match=r"^could not write to .*; is the disk full.*$"), small_files():
        run(tune="full")

    assert not (tmp_path / "run/adapter").exists()
    assert curve(run(tune="full"))


@on_one_model
def test_bad_runs_are_refused_in_one_line_and_leave_no_adapter(run, tmp_path):
    with pytest.raises(WisecrackError, match="nothing to learn from"):
        run(train=[Example(None, "a joke", ())])
    with pytest.raises(WisecrackError, match=r"starts 'cat cat .* reads at most 4096$"):
        run(dev=[Example(None, "a joke", ("late", "cat " * 5000))])
    with pytest.raises(WisecrackError, match="loss is nan at step"):
        run(learning_rate=1e30)
    with pytest.raises(WisecrackError, match="float16 needs CUDA"):
        run(precision="float16", tune="full" if ON_CUDA else "lora")

    assert not (tmp_path / "run/adapter").exists()


@pytest.mark.skipif(not ON_CUDA, reason="needs CUDA")
@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
@pytest.mark.parametrize("answers", [1, 2])
def test_sixteen_bits_learn_on_cuda_what_float32_does(run, examples, precision, answers):
    examples[:] = [replace(example, answers=example.answers[:answers]) for example in examples]

    exact, rounded = (curve(run(each, precision=each, epochs=20), "dev") for each in ("float32", precision))

    assert rounded[0]["loss"] == pytest.approx(exact[0]["loss"], rel=0.02)
    assert rounded[0]["loss"] - rounded[-1]["loss"] > 0.7 * (exact[0]["loss"] - exact[-1]["loss"]) > 0


def test_another_architecture_is_refused_by_name(tiny, examples, tmp_path):
    qwen = find_checkpoint(str(tiny["qwen"]), None, tmp_path)

    with pytest.raises(WisecrackError, match=r"^tiny-qwen is a qwen3_5 model; only .* can be fine-tuned$"):
        finetune(qwen, examples, [], RECIPE, {}, tmp_path, tmp_path)


def test_a_recipe_and_a_cached_adapter_need_no_torch():
    code = "import sys, wisecrack.training.cache; print('torch' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
