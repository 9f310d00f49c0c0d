"""The in-process back end for the architectures that run on token trees."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from wisecrack.models.batches import batches, cached_numbers, check_length
from wisecrack.models.blip import Blip
from wisecrack.models.decoding import decode, slots_needed
from wisecrack.models.hardware import free_bytes, halved_to_fit
from wisecrack.models.interface import Example, LogitBias, Reply, Request
from wisecrack.models.lora import apply_adapter
from wisecrack.models.network import Network
from wisecrack.models.packed_linear import pack_linear_layers
from wisecrack.models.trees import Tree

# Past these a step gets no cheaper for each reply, while an interruption loses more of them.
MOST_REPLIES_ON_A_CPU = 128
MOST_REPLIES_ON_A_GPU = 512
MOST_PICTURES = 24
MOST_TEXT_REQUESTS = 64
SHARE_OF_FREE_MEMORY = 0.4
MOST_BYTES_ON_A_CPU = 10**9  # of keys and values


class LocalModel:
    def __init__(self, network: Network, adapter: Path | None = None) -> None:
        if adapter:
            apply_adapter(network.model, adapter)
        pack_linear_layers(network.model.eval())
        if network.device.type == "cuda":
            network.fuse_norms()
        self._network = network

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        self._network.expect(request.picture for request in requests)
        return enumerate(self._replies(requests, bias))

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        self._network.expect(example.picture for example in examples)
        return enumerate(answer_scores(self._network, example) for example in examples)

    def _replies(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[list[Reply]]:
        def sample(batch: list[tuple[Request, Tree]]) -> list[list[Reply]]:
            trees, seeds = [tree for _, tree in batch], [request.seed for request, _ in batch]
            return decode(self._network, trees, seeds, batch[0][0].sampling, bias)

        for batch in self._batches(requests):
            yield from halved_to_fit(sample, batch)

    def _batches(self, requests: Sequence[Request]) -> Iterator[list[tuple[Request, Tree]]]:
        """Runs of requests that sample alike and fit in the memory at hand."""
        network = self._network
        slot_bytes = cached_numbers(network.config) * network.dtype.itemsize
        most_bytes, most_replies = SHARE_OF_FREE_MEMORY * free_bytes(network.device), MOST_REPLIES_ON_A_GPU
        if network.device.type == "cpu":
            most_bytes, most_replies = min(most_bytes, MOST_BYTES_ON_A_CPU), MOST_REPLIES_ON_A_CPU
        most_trees = MOST_PICTURES if network.sees_pictures else MOST_TEXT_REQUESTS

        def fits(batch: list[tuple[Request, Tree]]) -> bool:
            widest = max(slots_needed(tree, request.sampling) for request, tree in batch)
            return (
                len({request.sampling for request, _ in batch}) == 1
                and len(batch) <= min(most_trees, most_bytes / slot_bytes / widest)
                and sum(len(request.prompts) for request, _ in batch) <= most_replies
            )

        return batches(((request, self._tree(request)) for request in requests), fits)

    def _tree(self, request: Request) -> Tree:
        tree = self._network.chat.request_tree(request)
        check_length(tree.positions.max() + 1 + request.sampling.max_tokens, self._network.config)
        return tree


@torch.inference_mode()
def answer_scores(network: Network | Blip, example: Example) -> list[float]:
    tree, targets = network.example_tree(example)
    check_length(tree.positions.max() + 1, network.config)
    states = network.branch_states([tree])
    gold = torch.tensor([token for target in targets for token in target], device=states.device)
    losses = cross_entropy(network.logits(states), gold, reduction="none")
    return [-answer.mean().item() for answer in losses.split([len(target) for target in targets])]
