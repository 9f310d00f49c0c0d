"""What one fine-tuning run is given. Imports no torch, so that finding its result stays quick."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Example, content_of
from wisecrack.training.recipe import Recipe


@dataclass(frozen=True)
class Task:
    checkpoint: Checkpoint
    train: Sequence[Example]
    dev: Sequence[Example]
    recipe: Recipe
    penalty: Mapping[int, float]

    def content(self) -> list[Any]:
        """All that decides the weights and the loss curve, but for the code."""
        # LoRA recipes had no `tune` in 0.1.0, and keep their names.
        unused = ("tune",) if self.recipe.tune == "lora" else ("lora_rank", "lora_alpha")
        recipe = {name: value for name, value in asdict(self.recipe).items() if name not in unused}
        examples = [[content_of(example) for example in split] for split in (self.train, self.dev)]
        return [self.checkpoint.revision, examples, recipe, sorted(self.penalty.items())]
