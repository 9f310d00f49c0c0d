"""Which weights are trained: LoRA adapters on the language model's projections, or all but the tower's."""

import torch
from peft import LoraConfig, PeftModel, get_peft_model

from wisecrack.models.backends import Student
from wisecrack.models.blip import Blip
from wisecrack.models.lora import use_cheap_projections
from wisecrack.training.recipe import Recipe

# The vision tower and the connector have projections of the same names.
LANGUAGE_PROJECTIONS = r".*\.(language|text)_model\..*\.(q|k|v|o|gate|up|down)_proj"
TEXT_ONLY_PROJECTIONS = r".*\.(q|k|v|o|gate|up|down)_proj"
BLIP_PROJECTIONS = r"text_decoder\.bert\.encoder\..*\.(query|key|value|dense)"


def add_adapters(student: Student, recipe: Recipe) -> PeftModel:
    targets = LANGUAGE_PROJECTIONS if student.sees_pictures else TEXT_ONLY_PROJECTIONS
    if isinstance(student, Blip):
        targets = BLIP_PROJECTIONS
    if recipe.lora_layers:
        numbers = "|".join(map(str, range(len(student.layers))[-recipe.lora_layers :]))
        targets = rf"(?=.*\.layers?\.({numbers})\.){targets}"
    config = LoraConfig(r=recipe.lora_rank, lora_alpha=recipe.lora_alpha, target_modules=targets)
    torch.manual_seed(recipe.seed)
    adapted = get_peft_model(student.model, config)
    use_cheap_projections(adapted)
    return adapted


def freeze_vision_tower(student: Student) -> None:
    if student.sees_pictures:
        student.model.get_encoder(modality="image").requires_grad_(False)
