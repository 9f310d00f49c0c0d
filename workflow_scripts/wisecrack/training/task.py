"""What one fine-tuning run is given. Imports no torch, so that finding its result stays quick."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from wisecrack.models.cached import as_understood
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Example, content_of
from wisecrack.models.versions import versioned
from wisecrack.training.recipe import Recipe

# The names that the first version of the training code has in the cache's keys.
FIRST_VERSION = {"lora": "9fa66638dffc79e3", "full": "ff2ce3a524a61e9d"}


@dataclass(frozen=True)
class Task:
    checkpoint: Checkpoint
    train: Sequence[Example]
    dev: Sequence[Example]
    recipe: Recipe
    penalty: Mapping[int, float]

    def content(self) -> list[Any]:
        """All that decides the weights and the loss curve."""
        unused: tuple[str, ...] = ("tune",) if self.recipe.tune == "lora" else ("lora_rank", "lora_alpha")
        unused += ("lora_layers",) * (self.recipe.lora_layers is None)
        recipe = {name: value for name, value in asdict(self.recipe).items() if name not in unused}
        examples = [
            [content_of(as_understood(each, self.checkpoint), is_local=True) for each in split]
            for split in (self.train, self.dev)
        ]
        code = versioned(FIRST_VERSION[self.recipe.tune], "pictures", "training")
        return [self.checkpoint.revision, examples, recipe, sorted(self.penalty.items()), code]
