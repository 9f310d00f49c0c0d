import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

from tiny_models import make_text_chat
from wisecrack.errors import WisecrackError
from wisecrack.kept import keeping
from wisecrack.models import eight_bit, eight_bit_store
from wisecrack.models.backends import load_backend
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.eight_bit import EightBitLinear, rounded_weight
from wisecrack.models.integer_kernels import WithoutVnni, WithVnni, best_kernel
from wisecrack.models.interface import Example
from wisecrack.training.finetune import finetune
from wisecrack.training.recipe import Recipe

pytestmark = pytest.mark.skipif(torch.accelerator.is_available(), reason="eight bits are for CPUs")


def layer(weight):
    return EightBitLinear(rounded_weight(weight, weight.dtype), weight.dtype)


def error(ours, exact):
    return ((ours.float() - exact).norm() / exact.norm()).item()


@pytest.fixture(params=[WithVnni, WithoutVnni, None])
def kernels(request, monkeypatch):
    if request.param and not best_kernel():
        pytest.skip("this CPU has no integer kernels")
    if best_kernel() is not WithVnni:
        monkeypatch.setattr(WithVnni, "most", WithoutVnni.most)
    monkeypatch.setattr(eight_bit, "best_kernel", lambda: request.param)


@pytest.mark.skipif(not best_kernel(), reason="this CPU has no integer kernels")
@pytest.mark.parametrize("rows", [1, 5, 33, 200])
@pytest.mark.parametrize("kernel", [WithVnni, WithoutVnni])
def test_a_kernel_multiplies_exactly(kernel, rows, monkeypatch):
    monkeypatch.setattr(WithVnni, "most", best_kernel().most)
    torch.manual_seed(0)
    weight, inputs = torch.randint(-127, 128, (50, 200)), torch.randint(-63, 64, (rows, 200))
    units = 2.0 ** torch.randint(-3, 3, (50,))

    packed = kernel(weight.to(torch.int8), units)

    assert torch.equal(packed.times(inputs.to(torch.int8), torch.float32), inputs @ weight.T * units)
    assert torch.equal(packed.weight(), weight)


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize("width", [512, 24, 7])
def test_products_and_gradients_are_close_to_the_exact_ones(width):
    torch.manual_seed(0)
    weight, gradient = torch.randn(96, width), torch.randn(2, 5, 96)
    inputs = torch.randn(2, 5, width, requires_grad=True)

    outputs = layer(weight)(inputs)
    outputs.backward(gradient)

    assert error(outputs, inputs @ weight.T) < 0.03
    assert error(inputs.grad, gradient @ weight) < 0.03


def test_one_huge_input_leaves_the_others_their_digits():
    torch.manual_seed(0)
    weight, inputs = torch.randn(64, 512), torch.randn(4, 512)
    weight[:, 3], inputs[:, 3] = 0, 60
    inputs[0] *= 1000

    outputs = layer(weight)(inputs)

    assert error(outputs[1:], inputs[1:] @ weight.T) < 0.06


def test_sums_do_not_overflow_on_a_cpu_without_vnni():
    code = (
        "import torch; from wisecrack.models.eight_bit import EightBitLinear, rounded_weight\n"
        "weight = torch.eye(64)\n"  # once rotated, each of its numbers is as large as can be
        "layer = EightBitLinear(rounded_weight(weight, weight.dtype), weight.dtype)\n"
        "assert torch.allclose(layer(weight), weight, atol=0.02)"
    )
    capped = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    subprocess.run([sys.executable, "-c", code], env=os.environ | capped, check=True)


@pytest.fixture
def writer(tmp_path):
    return find_checkpoint(str(make_text_chat(tmp_path / "writer")), None, tmp_path)


def test_a_model_scores_alike_in_eight_bits(writer, tmp_path):
    example = Example(None, "the cat is", ("happy dog", "a big red hat"), as_chat=True)

    exact, rounded = (
        dict(load_backend(writer, each, tmp_path).score([example])) for each in ("float32", "int8")
    )

    assert rounded[0] == pytest.approx(exact[0], rel=0.03)
    assert rounded != exact


@pytest.mark.usefixtures("kernels")
def test_weights_are_rounded_once_and_again_only_if_their_file_is_damaged(writer, tmp_path, monkeypatch):
    def scores():
        return dict(load_backend(writer, "int8", tmp_path).score([Example(None, "the cat", ("is a dog",))]))

    first, rounded = scores(), []
    monkeypatch.setattr(eight_bit_store, "rounded_weight", lambda *a: rounded.append(a) or rounded_weight(*a))
    assert (scores(), len(rounded)) == (first, 0)

    flipped, cut, *_ = tmp_path.glob("v1/weights/*/*.safetensors")
    flipped.write_bytes(flipped.read_bytes()[:-8] + b"damaged!")
    cut.write_bytes(cut.read_bytes()[:20])
    assert (scores(), len(rounded)) == (first, 2)


def test_a_cache_that_cannot_keep_the_weights_does_not_stop_the_model(writer, tmp_path):
    (cache := tmp_path / "blocked").touch()

    assert dict(load_backend(writer, "int8", cache).score([Example(None, "the cat", ("is",))]))[0][0] < 0


def test_a_file_in_bfloat16_is_scored_and_trained_in_float32(writer, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    path, scores = writer.folder() / "model.safetensors", []
    lesson = [Example(None, "the cat is", ("lost cow",), as_chat=True)]
    for dtype in (torch.bfloat16, torch.float32):
        save_file({name: each.to(dtype, copy=True) for name, each in load_file(path).items()}, path)
        stored, run = find_checkpoint(writer.path, None, tmp_path), tmp_path / str(dtype)
        run.mkdir()
        finetune(stored, lesson, [], Recipe(3, 0.03, 1, 0, 4, 8, 0, "int8"), {}, run, tmp_path)
        scores.append(dict(load_backend(stored, "int8", tmp_path, run / "adapter").score(lesson)))

    assert scores[0] == scores[1]


def test_an_adapter_on_the_last_layer_learns_through_eight_bits(writer, tmp_path):
    lesson = [Example(None, "the cat is", ("lost cow",), as_chat=True)]
    finetune(
        writer, lesson, [], Recipe(60, 0.03, 1, 0, 4, 8, 0, "int8", lora_layers=1), {}, tmp_path, tmp_path
    )

    plain, tuned = (load_backend(writer, "int8", tmp_path, each) for each in (None, tmp_path / "adapter"))

    assert dict(tuned.score(lesson))[0][0] > dict(plain.score(lesson))[0][0] + 1
    assert all(".layers.1." in name for name in load_file(tmp_path / "adapter/adapter_model.safetensors"))


def test_a_missing_weight_is_named(writer, tmp_path):
    path = writer.folder() / "model.safetensors"
    save_file({name: each.clone() for name, each in load_file(path).items() if "up_proj" not in name}, path)

    with pytest.raises(WisecrackError, match="up_proj"):
        load_backend(find_checkpoint(writer.path, None, tmp_path), "int8", tmp_path)


def test_models_that_share_their_layers_score_as_they_do_apart(writer, tmp_path):
    lesson = [Example(None, "the cat is", ("lost cow",), as_chat=True)]
    finetune(writer, lesson, [], Recipe(5, 0.03, 1, 0, 4, 8, 0, "int8"), {}, tmp_path, tmp_path)

    def scores():
        models = [load_backend(writer, "int8", tmp_path, each) for each in (None, tmp_path / "adapter", None)]
        return [dict(model.score(lesson)) for model in models]

    with keeping(loaded := {}):
        together = scores()

    assert any(isinstance(each, EightBitLinear) for each in loaded.values())
    assert together == scores()
    assert together[0] != together[1]
