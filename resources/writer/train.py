"""Remakes the writer's adapter from captions.jsonl, and its chooser from ratings.jsonl.

python resources/writer/train.py [adapter] [chooser] [--folder FOLDER] [--model MODEL]
"""

import argparse
import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from wisecrack.models.adapter_files import CHOOSER_FILE, CONFIG_FILE, WEIGHTS_FILE
from wisecrack.models.checkpoints import Checkpoint, find_checkpoint
from wisecrack.models.chooser import features
from wisecrack.models.interface import Example
from wisecrack.models.network import Network
from wisecrack.progress import progress
from wisecrack.prompting.library import PromptLibrary
from wisecrack.prompting.originality import CAPTIONS_FILE
from wisecrack.prompting.selection import CHOOSERS_QUESTION
from wisecrack.training.finetune import finetune
from wisecrack.training.recipe import Recipe

RATINGS_FILE = "ratings.jsonl"
JOKE = PromptLibrary(None, "en").get("stepwise", "joke")
RECIPE = Recipe(
    epochs=1,
    learning_rate=7e-4,
    batch_size=5,
    warmup_share=0.04,
    lora_rank=8,
    lora_alpha=16,
    lora_layers=24,
    seed=0,
    precision="int8",
)
DEPTH = 18
RIDGE = 8.0
FOLDS = 5


def scenes_in(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def train_adapter(model: Checkpoint, folder: Path, cache: Path) -> None:
    (run := cache / "writer").mkdir(parents=True, exist_ok=True)
    examples = [
        Example(None, JOKE.render({"description": scene["scene"]}), tuple(scene["captions"]), as_chat=True)
        for scene in scenes_in(folder / CAPTIONS_FILE)
    ]
    finetune(model, examples, [], RECIPE, {}, run, cache)
    halve(run / "adapter", folder)


def halve(trained: Path, folder: Path) -> None:
    """In bfloat16, in which most machines apply it anyway."""
    weights = load_file(trained / WEIGHTS_FILE)
    save_file({name: weight.bfloat16() for name, weight in weights.items()}, folder / WEIGHTS_FILE)
    (folder / CONFIG_FILE).write_bytes((trained / CONFIG_FILE).read_bytes())


def train_chooser(model: Checkpoint, folder: Path) -> None:
    scenes, network = scenes_in(folder / RATINGS_FILE), Network.load(model, "int8", None, DEPTH)
    examples = [
        Example(None, CHOOSERS_QUESTION.format(scene["scene"]), tuple(scene["captions"])) for scene in scenes
    ]
    states = [features(network, example) for example in progress(examples, len(examples), "scene")]
    ratings = [torch.tensor(scene["ratings"]).float() for scene in scenes]
    save_file(fit(states, ratings), folder / CHOOSER_FILE)
    print_cross_validation(states, ratings)


def fit(states: list[torch.Tensor], ratings: list[torch.Tensor]) -> dict[str, torch.Tensor]:
    """Ridge regression within each scene, since only captions of one scene are ever compared."""
    inputs, targets = (
        torch.cat([own.float() - own.float().mean(0) for own in each]) for each in (states, ratings)
    )
    spread = inputs.std(0).clamp(min=1e-6)
    inputs /= spread
    ridge = RIDGE * len(inputs) * torch.eye(inputs.shape[1])
    weight = torch.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ targets) / spread
    bias = torch.cat(ratings).float().mean() - torch.cat(states).float().mean(0) @ weight
    return {"weight": weight, "bias": bias, "depth": torch.tensor(DEPTH)}


def print_cross_validation(states: list[torch.Tensor], ratings: list[torch.Tensor]) -> None:
    predicted = {}
    for fold in range(FOLDS):
        learned = [scene for scene in range(len(states)) if scene % FOLDS != fold]
        weight = fit([states[scene] for scene in learned], [ratings[scene] for scene in learned])["weight"]
        predicted |= {scene: states[scene] @ weight for scene in range(fold, len(states), FOLDS)}
    pairs = [torch.stack([own, ratings[scene]]) for scene, own in predicted.items()]
    centred = torch.cat([pair - pair.mean(1, keepdim=True) for pair in pairs], dim=1)
    chosen = torch.stack([rated[own.argmax()] for own, rated in pairs])
    print(f"On scenes left out, r = {centred.corrcoef()[0, 1]:.2f}.")
    print(f"Its pick is rated {chosen.mean():.2f}, and any caption {torch.cat(ratings).mean():.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["adapter", "chooser"])
    parser.add_argument("--folder", type=Path, default=Path(__file__).parent)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    options, cache = parser.parse_args(), Path("cache")
    model = find_checkpoint(options.model, None, cache)
    if "adapter" in options.parts:
        train_adapter(model, options.folder, cache)
    if "chooser" in options.parts:
        train_chooser(model, options.folder)


if __name__ == "__main__":
    main()
