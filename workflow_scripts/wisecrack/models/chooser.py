"""Predicts a reader's rating of a caption, by a linear head on the writer's states of scene and caption."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from wisecrack.models.batches import check_length
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Example, Precision
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network

# Attention is quadratic in a tree's size, so past this it is cheaper to read the scene again.
MOST_CAPTIONS_IN_A_TREE = 64


class Chooser(LocalModel):
    """Its `score` is the rating. It lacks the layers past the head's, so it cannot write."""

    def __init__(self, checkpoint: Checkpoint, precision: Precision, cache: Path, head: Path) -> None:
        self._head = load_file(head)
        super().__init__(Network.load(checkpoint, precision, cache, int(self._head["depth"])))

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        for index, example in enumerate(examples):
            yield (
                index,
                (features(self._network, example) @ self._head["weight"] + self._head["bias"]).tolist(),
            )


@torch.inference_mode()
def features(network: Network, example: Example) -> Tensor:
    """For each answer, the mean of its tokens' states, and then its last token's."""
    rows = []
    for start in range(0, len(example.answers), MOST_CAPTIONS_IN_A_TREE):
        some = example.answers[start : start + MOST_CAPTIONS_IN_A_TREE]
        tree, _ = network.example_tree(replace(example, answers=some))
        check_length(tree.positions.max() + 1, network.config)
        states = network.branch_states([tree]).float().cpu()
        # A branch starts with the prompt's last token.
        for branch in states.split([len(tokens) for tokens in tree.branches]):
            rows.append(torch.cat([branch[1:].mean(dim=0), branch[-1]]))
    return torch.stack(rows)
