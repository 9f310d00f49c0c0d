"""LoRA adapters on the language model's projections."""

from functools import partial
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from torch import Tensor
from torch.nn.functional import linear

from wisecrack.training.recipe import Recipe

# The vision tower and the connector have projections of the same names.
LANGUAGE_PROJECTIONS = r".*\.(language|text)_model\..*\.(q|k|v|o|gate|up|down)_proj"


def add_adapters(model: Any, recipe: Recipe) -> PeftModel:
    config = LoraConfig(r=recipe.lora_rank, lora_alpha=recipe.lora_alpha, target_modules=LANGUAGE_PROJECTIONS)
    torch.manual_seed(recipe.seed)
    adapted = get_peft_model(model, config)
    for layer in adapted.modules():
        if isinstance(layer, LoraLayer):
            layer.forward = partial(_project, layer)
    return adapted


def _project(layer: LoraLayer, inputs: Tensor) -> Tensor:
    """What peft computes, in the model's number format.

    The adapters stay in float32, because bfloat16 would round small updates away. peft then casts
    every activation to float32 and back; casting the two thin matrices costs far less.
    """
    down, up = (matrix["default"].weight.to(inputs.dtype) for matrix in (layer.lora_A, layer.lora_B))
    rows = inputs.flatten(0, -2)
    outputs: Tensor = layer.base_layer(rows)
    outputs.addmm_(linear(rows, down) * layer.scaling["default"], up.T)
    return outputs.view(*inputs.shape[:-1], -1)
