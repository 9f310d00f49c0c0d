"""Samples the replies to a batch of requests side by side."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

from wisecrack.models.interface import LogitBias, Reply, Sampling
from wisecrack.models.network import Network
from wisecrack.models.trees import Forest, Tree


def slots_needed(tree: Tree, sampling: Sampling) -> int:
    return len(tree.tokens) + len(tree.branches) * sampling.max_tokens


def pick_tokens(logits: Tensor, sampling: Sampling, draws: Tensor) -> Tensor:
    """Choose one token for each row, by where its uniform draw falls in the cumulative distribution."""
    if sampling.temperature == 0:
        return logits.argmax(dim=-1)
    order = None
    if sampling.top_k or sampling.top_p < 1:
        logits, order = logits.topk(min(sampling.top_k or logits.shape[1], logits.shape[1]))
    probabilities = (logits / sampling.temperature).softmax(dim=-1)
    cumulative = probabilities.cumsum(dim=-1)
    if sampling.top_p < 1:
        cumulative = (probabilities * (cumulative - probabilities < sampling.top_p)).cumsum(dim=-1)
    picked = torch.searchsorted(cumulative, draws[:, None] * cumulative[:, -1:])
    return (picked if order is None else order.gather(1, picked))[:, 0]


@torch.inference_mode()
def decode(
    network: Network, trees: Sequence[Tree], seeds: Sequence[int], sampling: Sampling, bias: LogitBias
) -> list[list[Reply]]:
    """Grow every branch until it ends. A finished branch costs nothing in later steps."""
    device, chat = network.device, network.chat
    forest = Forest(len(trees), max(slots_needed(tree, sampling) for tree in trees), device, remember=True)
    states = torch.cat([_read_prompts(network, forest, index, tree) for index, tree in enumerate(trees)])

    widths = [len(tree.branches) for tree in trees]
    tree_of = np.repeat(np.arange(len(trees)), widths)
    branch_of = np.concatenate([np.arange(width) for width in widths])
    starts = np.concatenate([tree.positions[tree.tips] + 1 for tree in trees])
    draws = torch.cat([_draws(*pair, sampling) for pair in zip(seeds, widths, strict=True)]).to(device)
    offsets = torch.zeros(network.config.vocab_size, device=device)
    offsets[list(bias)] = torch.tensor(list(bias.values()), dtype=offsets.dtype, device=device)

    @cache
    def is_last(token: int) -> bool:
        return token in chat.end_tokens or any(stop in chat.decode([token]) for stop in sampling.stop)

    written: list[list[int]] = [[] for _ in tree_of]
    live = np.arange(len(tree_of))
    for step in range(sampling.max_tokens):
        tokens = pick_tokens(network.logits(states).add_(offsets), sampling, draws[live, step]).cpu().numpy()
        for row, token in zip(live, tokens.tolist(), strict=True):
            written[row].append(token)
        going = [not is_last(written[row][-1]) for row in live]
        live, tokens = live[going], tokens[going]
        if not len(live) or step + 1 == sampling.max_tokens:
            break
        layout = forest.grow(tree_of[live], branch_of[live])
        states = network.run(network.embed(tokens), starts[live] + step, layout)

    replies = (Reply(chat.decode(tokens), cut_off=not is_last(tokens[-1])) for tokens in written)
    return [[next(replies) for _ in range(width)] for width in widths]


def _read_prompts(network: Network, forest: Forest, index: int, tree: Tree) -> Tensor:
    layout = forest.grow(np.full(len(tree.tokens), index), tree.owners)
    return network.run(network.embed(tree.tokens, tree.picture), tree.positions, layout)[tree.tips]


def _draws(seed: int, branches: int, sampling: Sampling) -> Tensor:
    """A request's own random numbers, in (0, 1], so that its neighbours in a batch cannot change them."""
    uniform = np.random.default_rng(seed).random((branches, sampling.max_tokens), dtype=np.float32)
    return torch.from_numpy(1 - uniform)
