"""Attention over token trees, so that a shared prompt is computed and stored once.

A tree is a trunk (the picture and the common part of some prompts) and the branches that continue
it. A token sees the trunk and the earlier tokens of its own branch. Sampling, scoring and training
all run on trees. The model gets the tokens of every tree as one flat row, so no layer but attention
ever meets padding.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface

from wisecrack.models.attention import attention
from wisecrack.models.hardware import upload
from wisecrack.models.interface import Picture

TREE_ATTENTION = "wisecrack_trees"
TRUNK = -1
EMPTY = -2
# CUDA copies a mask in every layer unless its rows start at multiples of this.
MASK_ALIGNMENT = 16


def common_start(rows: Sequence[list[int]]) -> list[int]:
    columns = zip(*rows, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


@dataclass(frozen=True)
class Tree:
    picture: Picture | None
    trunk: list[int]
    branches: list[list[int]]

    @classmethod
    def of(cls, picture: Picture | None, prompts: Sequence[list[int]]) -> "Tree":
        """Each branch keeps its prompt's last token at least, whose state predicts what follows."""
        trunk = common_start([prompt[:-1] for prompt in prompts])
        return cls(picture, trunk, [prompt[len(trunk) :] for prompt in prompts])

    @property
    def tokens(self) -> list[int]:
        return [token for part in (self.trunk, *self.branches) for token in part]

    @property
    def owners(self) -> np.ndarray:
        """The branch of each token."""
        lengths = [len(part) for part in (self.trunk, *self.branches)]
        return np.repeat(np.arange(TRUNK, len(self.branches)), lengths)

    @property
    def positions(self) -> np.ndarray:
        fork = len(self.trunk)
        return np.concatenate([np.arange(fork), *(fork + np.arange(len(part)) for part in self.branches)])

    @property
    def tips(self) -> np.ndarray:
        """The index in `tokens` of each branch's last token."""
        return np.cumsum([len(self.trunk) - 1, *map(len, self.branches)])[1:]


@dataclass(frozen=True)
class Sequences:
    """Trees of one branch each need no mask and no storage, so flash attention applies."""

    lengths: list[int]

    def attend(self, _layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        parts = (states.split(self.lengths, dim=2) for states in (query, key, value))
        options |= {"is_causal": True, "enable_gqa": query.shape[1] != key.shape[1]}
        mixed = (scaled_dot_product_attention(*sequence, **options) for sequence in zip(*parts, strict=True))
        return torch.cat([part.transpose(1, 2) for part in mixed], dim=1)


@dataclass(frozen=True)
class Layout:
    """Where the flat tokens of one forward pass stand in their trees, and what each may see."""

    forest: "Forest"
    trees: slice  # those with a token in this pass
    tree: Tensor  # for each token, counted from `trees.start`
    row: Tensor  # its place among the tree's tokens in this pass
    slot: Tensor  # its place among all the tree's tokens so far
    visible: Tensor  # trees, rows, slots
    _shared: dict[tuple[int, int, torch.dtype], tuple[Tensor, Tensor, Tensor]] = field(
        default_factory=dict, init=False
    )

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        query, key, value = (states[0].transpose(0, 1) for states in (query, key, value))
        trees, rows, slots = self.visible.shape
        tokens, key_heads, width = key.shape
        group = query.shape[1] // key_heads
        key_places, query_places, mask = self._places_and_mask(key_heads, group, query.dtype)

        keys, values = (
            stored.view(-1, width)
            .index_copy_(0, key_places, new.reshape(-1, width))
            .view_as(stored)[self.trees, :, :slots]
            for stored, new in zip(self.forest.storage(layer, key), (key, value), strict=True)
        )
        # Query heads that share a key head become extra rows, which spares a copy of the keys for each.
        queries = query.new_zeros(trees * key_heads * rows, group * width)
        queries.index_copy_(0, query_places, query.reshape(-1, group * width))
        mixed = attention(queries.view(trees, key_heads, -1, width), keys, values, mask, **options)
        return mixed.reshape_as(queries).index_select(0, query_places).view(1, tokens, -1, width)

    def _places_and_mask(
        self, key_heads: int, group: int, dtype: torch.dtype
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each token's rows in the flattened keys and queries, and a term to add to the scores.

        They are made once for all layers.
        """
        if (key_heads, group, dtype) not in self._shared:
            _, rows, slots = self.visible.shape
            head = self.tree[:, None] * key_heads + torch.arange(key_heads, device=self.tree.device)
            key_places = (head + self.trees.start * key_heads) * self.forest.slots + self.slot[:, None]
            query_places = head * rows + self.row[:, None]
            scores = torch.where(pad(self.visible, (0, -slots % MASK_ALIGNMENT)), 0.0, -torch.inf).to(dtype)
            mask = scores.repeat_interleave(group, dim=1)[:, None, :, :slots]
            self._shared[key_heads, group, dtype] = key_places.flatten(), query_places.flatten(), mask
        return self._shared[key_heads, group, dtype]


class Forest:
    """The trees of one batch. With `remember`, it keeps their keys and values for later passes."""

    def __init__(self, trees: int, slots: int, device: torch.device, *, remember: bool) -> None:
        self.slots = slots
        self._owners = np.full((trees, slots), EMPTY)
        self._lengths = np.zeros(trees, dtype=np.int64)
        self._device = device
        self._remember = remember
        self._memory: dict[int, list[Tensor]] = {}

    def grow(self, tree: np.ndarray, owner: np.ndarray) -> Layout:
        """Add tokens, given each one's tree (in ascending order) and branch."""
        row = np.arange(len(tree)) - np.searchsorted(tree, tree)
        slot = self._lengths[tree] + row
        self._owners[tree, slot] = owner
        self._lengths += np.bincount(tree, minlength=len(self._lengths))

        trees = slice(int(tree[0]), int(tree[-1]) + 1)
        slots = slot.max() + 1
        owners = self._owners[tree, :slots]
        visible = np.zeros((trees.stop - trees.start, row.max() + 1, slots), dtype=bool)
        visible[:, :, 0] = True  # padding rows must see something, or their softmax is NaN
        related = (owners == TRUNK) | (owners == owner[:, None])
        visible[tree - trees.start, row] = related & (np.arange(slots) <= slot[:, None])
        arrays = (tree - trees.start, row, slot, visible)
        return Layout(self, trees, *(upload(array, self._device) for array in arrays))

    def copy_trunk(self, source: int, target: int, length: int) -> None:
        """Start a tree with the first tokens of another's trunk, which were read already."""
        self._owners[target, :length] = TRUNK
        self._lengths[target] = length
        for room in self._memory.values():
            for stored in room:
                stored[target, :, :length] = stored[source, :, :length]

    def storage(self, layer: int, keys: Tensor) -> list[Tensor]:
        """Room for one layer's keys, and for its values: trees, heads, slots, width."""
        _, heads, width = keys.shape
        room = self._memory.get(layer) or [
            keys.new_zeros(len(self._lengths), heads, self.slots, width) for _ in "kv"
        ]
        if self._remember:
            self._memory[layer] = room
        return room


def lay_out(trees: Sequence[Tree], device: torch.device) -> Layout | Sequences:
    """For one pass over whole trees, after which nothing is remembered."""
    sizes = [len(tree.tokens) for tree in trees]
    if all(len(tree.branches) == 1 for tree in trees):
        return Sequences(sizes)
    forest = Forest(len(trees), max(sizes), device, remember=False)
    return forest.grow(
        np.repeat(np.arange(len(trees)), sizes), np.concatenate([tree.owners for tree in trees])
    )


def attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    _mask: None,
    *,
    layout: Layout | Sequences,
    scaling: float,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, None]:
    """The attention function that transformers calls in each decoder layer."""
    return layout.attend(id(module), query, key, value, dropout_p=dropout, scale=scaling), None


AttentionInterface.register(TREE_ATTENTION, attend)
