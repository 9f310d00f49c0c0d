"""What we assume of torch, transformers and peft beyond their public interfaces, and which ones we need."""

import pkgutil
import subprocess
import sys
from importlib.metadata import packages_distributions, requires

import pytest
import torch
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from peft import LoraConfig, get_peft_model
from transformers import AttentionInterface, AutoModelForCausalLM, AutoModelForMaskedLM

from tiny_bart import make_bart
from tiny_judges import make_bert, make_roberta
from wisecrack import models, training
from wisecrack.models.hardware import is_x86
from wisecrack.models.lora import use_cheap_projections
from wisecrack.models.masked import masked_losses
from wisecrack.models.packed_linear import PackedLinear, pack_linear_layers
from wisecrack.sarcasm.cbart.model import Cbart
from wisecrack.training.stock_trainer import OneDevice

on_x86 = pytest.mark.skipif(not is_x86(torch.device("cpu")), reason="only x86 has these kernels")
# These belong to the workflow, or talk to servers.
NOT_FOR_A_BARE_NODE = ("access", "hosted", "names", "settings", "steps")


@on_x86
@pytest.mark.parametrize("has_bias", [True, False])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@torch.no_grad()
def test_onednns_private_kernels_compute_a_linear_layer(dtype, has_bias):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(24, 8, has_bias, dtype=dtype))
    inputs = torch.randn(2, 3, 24, dtype=dtype)
    expected = model(inputs)

    pack_linear_layers(model)

    assert isinstance(model[0], PackedLinear) or dtype == torch.bfloat16
    torch.testing.assert_close(model(inputs), expected)


@on_x86
def test_torch_tells_whether_the_cpu_has_bfloat16():
    assert isinstance(torch.cpu._is_avx512_bf16_supported(), bool)


def test_pefts_layers_hold_their_parts_where_the_cheap_projection_looks():
    torch.manual_seed(0)
    config = LoraConfig(r=2, lora_alpha=6, target_modules=["0"], init_lora_weights=False)
    model, inputs = get_peft_model(torch.nn.Sequential(torch.nn.Linear(5, 4)), config), torch.randn(2, 3, 5)
    expected = model(inputs)

    use_cheap_projections(model)

    assert type(model.base_model.model[0]).__name__ == "CheapLinear"
    torch.testing.assert_close(model(inputs), expected)


def test_an_attention_function_of_our_own_gets_our_arguments_and_no_mask(tiny):
    calls = []

    def attend(_module, query, _key, _value, mask, *, layout, scaling, **_):
        calls.append((mask, layout, scaling))
        return query.transpose(1, 2), None

    AttentionInterface.register("noting", attend)
    model = AutoModelForCausalLM.from_pretrained(tiny["text_chat"], attn_implementation="noting")

    model.get_decoder()(torch.tensor([[5, 6, 7]]), position_ids=torch.tensor([[0, 1, 1]]), layout="ours")

    assert calls == [(None, "ours", pytest.approx(8**-0.5))] * 2


@pytest.mark.parametrize("make", [make_bert, make_roberta])
@torch.no_grad()
def test_positions_may_be_dropped_after_berts_last_attention(make, tmp_path):
    model = AutoModelForMaskedLM.from_pretrained(make(tmp_path))
    expected = -model(torch.tensor([[5, 4, 7]])).logits[0, 1].log_softmax(0)[6].item()

    assert masked_losses(model, [5, 6, 7], range(1, 2), 4) == pytest.approx([expected], rel=1e-5)


def test_transformers_calls_a_models_own_hooks_for_weights_that_it_lacks(tmp_path):
    weights = Cbart.from_pretrained(make_bart(tmp_path)).state_dict()
    del weights["final_logits_bias"]
    config = Cbart.config_class.from_pretrained(tmp_path)

    model, report = Cbart.from_pretrained(None, config=config, state_dict=weights, output_loading_info=True)

    assert not report["missing_keys"]
    assert not model.final_logits_bias.any()


def test_the_stock_trainers_batch_follows_its_count_of_gpus(tmp_path):
    arguments = OneDevice(str(tmp_path), per_device_train_batch_size=3, use_cpu=True)
    arguments._n_gpu = 4

    assert (arguments.n_gpu, arguments.train_batch_size) == (1, 3)


def with_requirements(*names):
    found, pending = set(), list(names)
    while pending:
        if (name := canonicalize_name(pending.pop())) not in found:
            found.add(name)
            needed = map(Requirement, requires(name) or [])
            pending += [
                each.name for each in needed if not each.marker or each.marker.evaluate({"extra": ""})
            ]
    return found


@pytest.mark.slow
def test_models_and_training_import_on_a_bare_node():
    present = with_requirements("torch", "transformers", "peft", "accelerate", "numpy", "pillow") | {
        "wisecrack"
    }
    absent = [
        module
        for module, owners in packages_distributions().items()
        if present.isdisjoint(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    ]
    absent.append("pydantic")  # only some versions of the six bring it
    ours = [
        f"{package.__name__}.{module.name}"
        for package in (models, training)
        for module in pkgutil.iter_modules(package.__path__)
        if module.name not in NOT_FOR_A_BARE_NODE
    ]
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); import {', '.join(ours)}"

    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)

    assert {"polars", "snakemake", "torchvision"} <= set(absent)
    assert done.returncode == 0, done.stderr
