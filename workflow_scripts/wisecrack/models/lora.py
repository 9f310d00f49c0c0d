"""Runs an adapter: fully tuned weights, or LoRA with the same arithmetic in training and afterwards."""

import re
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn.functional import linear

from wisecrack.errors import WisecrackError
from wisecrack.models.adapter_files import WEIGHTS_FILE, is_fully_tuned
from wisecrack.models.eight_bit import EightBitLinear


def apply_adapter(model: Any, adapter: Path) -> None:
    if is_fully_tuned(adapter):
        _replace_weights(model, adapter / WEIGHTS_FILE)
        return
    from peft import PeftModel  # slow to import, and most jobs have no adapter

    try:
        adapted = PeftModel.from_pretrained(model, adapter, autocast_adapter_dtype=False)
    except (RuntimeError, ValueError) as error:
        if not re.search("size mismatch|Target modules? .* not found", str(error)):
            raise
        raise WisecrackError(
            f"the adapter in {adapter} was tuned from another model; set this model's adapter to null"
        ) from None
    # Added to weights of 8 or 16 bits, most of a small update would be rounded away.
    if model.dtype == torch.float32 and not any(isinstance(each, EightBitLinear) for each in model.modules()):
        adapted.merge_and_unload()
    else:
        use_cheap_projections(model)


@torch.no_grad()
def _replace_weights(model: nn.Module, path: Path) -> None:
    """One at a time, so that the model is never in memory twice."""
    weights = dict(model.named_parameters())
    if any(isinstance(each, EightBitLinear) for each in model.modules()):
        raise WisecrackError(f"{path} has whole weights, which do not go with int8; set precision to auto")
    with safe_open(path, "pt") as file:
        for name in file.keys():  # noqa: SIM118 (not a dict)
            tuned = file.get_tensor(name)
            if name not in weights or weights[name].shape != tuned.shape:
                raise WisecrackError(f"{path} was tuned from another model: its {name} does not fit")
            weights[name].copy_(tuned)


def use_cheap_projections(model: nn.Module) -> None:
    from peft.tuners.lora import Linear

    # A class, since torch.compile may compile again for each layer that has a `forward` of its own.
    cheap = type("CheapLinear", (Linear,), {"forward": _project})
    for layer in model.modules():
        if isinstance(layer, Linear):
            layer.__class__ = cheap


def _project(layer: Any, inputs: Tensor) -> Tensor:
    """What peft computes, in the model's number format.

    In training the adapters stay in float32, because bfloat16 would round small steps away. peft then
    casts every activation to float32 and back; casting the two thin matrices costs far less.
    """
    down, up = (matrix["default"].weight.to(inputs.dtype) for matrix in (layer.lora_A, layer.lora_B))
    rows = inputs.flatten(0, -2)
    outputs: Tensor = layer.base_layer(rows)
    outputs.addmm_(linear(rows, down) * layer.scaling["default"], up.T)
    return outputs.view(*inputs.shape[:-1], -1)
