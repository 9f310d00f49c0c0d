"""LoRA adapters on the language model's projections."""

from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model

from wisecrack.models.lora import use_cheap_projections
from wisecrack.training.recipe import Recipe

# The vision tower and the connector have projections of the same names.
LANGUAGE_PROJECTIONS = r".*\.(language|text)_model\..*\.(q|k|v|o|gate|up|down)_proj"


def add_adapters(model: Any, recipe: Recipe) -> PeftModel:
    config = LoraConfig(r=recipe.lora_rank, lora_alpha=recipe.lora_alpha, target_modules=LANGUAGE_PROJECTIONS)
    torch.manual_seed(recipe.seed)
    adapted = get_peft_model(model, config)
    use_cheap_projections(adapted)
    return adapted
