"""Samples the replies to a batch of requests side by side."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from wisecrack.models.hardware import upload
from wisecrack.models.interface import LogitBias, Reply, Sampling
from wisecrack.models.network import Network
from wisecrack.models.replay import Replay, can_replay
from wisecrack.models.sampling import logit_offsets, pick_tokens, uniform_draws
from wisecrack.models.trees import Forest, Tree, common_start


def slots_needed(tree: Tree, sampling: Sampling) -> int:
    return len(tree.tokens) + len(tree.branches) * sampling.max_tokens


@torch.inference_mode()
def decode(
    network: Network, trees: Sequence[Tree], seeds: Sequence[int], sampling: Sampling, bias: LogitBias
) -> list[list[Reply]]:
    """Grow every branch until it ends. A finished branch is dropped from later steps."""
    device, chat = network.device, network.chat
    forest = Forest(len(trees), max(slots_needed(tree, sampling) for tree in trees), device, remember=True)
    states = torch.cat([_read_prompts(network, forest, trees, index) for index in range(len(trees))])

    widths = [len(tree.branches) for tree in trees]
    tree_of = np.repeat(np.arange(len(trees)), widths)
    branch_of = np.concatenate([np.arange(width) for width in widths])
    starts = np.concatenate([tree.positions[tree.tips] + 1 for tree in trees])
    draws = torch.cat([uniform_draws(*pair, sampling) for pair in zip(seeds, widths, strict=True)])
    offsets = upload(logit_offsets(bias, network.config.vocab_size), device)
    is_last = chat.reply_ends(sampling.stop)

    def grow(live: np.ndarray, tokens: np.ndarray, positions: np.ndarray) -> Tensor:
        return network.run(network.embed(tokens), positions, forest.grow(tree_of[live], branch_of[live]))

    advance = Replay(network, forest, tree_of, branch_of) if can_replay(network) else grow
    written: list[list[int]] = [[] for _ in tree_of]
    live = np.arange(len(tree_of))
    for step in range(sampling.max_tokens):
        picked = pick_tokens(
            network.logits(states).add_(offsets), sampling, upload(draws.numpy()[live, step], device)
        )
        tokens = picked.cpu().numpy()  # the step's only wait for a GPU
        for row, token in zip(live, tokens.tolist(), strict=True):
            written[row].append(token)
        going = [not is_last(written[row][-1]) for row in live]
        live, tokens = live[going], tokens[going]
        if not len(live) or step + 1 == sampling.max_tokens:
            break
        states = advance(live, tokens, starts[live] + step)

    replies = (Reply(chat.decode(tokens), cut_off=not is_last(tokens[-1])) for tokens in written)
    return [[next(replies) for _ in range(width)] for width in widths]


def _read_prompts(network: Network, forest: Forest, trees: Sequence[Tree], index: int) -> Tensor:
    tree, known = trees[index], 0
    if index and not network.sees_pictures:
        # Text prompts open with the same instructions and examples, which are often most of them.
        known = len(common_start([trees[index - 1].trunk, tree.trunk]))
        forest.copy_trunk(index - 1, index, known)
    tokens = tree.tokens[known:]
    layout = forest.grow(np.full(len(tokens), index), tree.owners[known:])
    states = network.run(network.embed(tokens, tree.picture), tree.positions[known:], layout)
    return states[upload(tree.tips - known, network.device)]
