"""The in-process back end."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from wisecrack.errors import WisecrackError
from wisecrack.models.decoding import decode, slots_needed
from wisecrack.models.hardware import free_bytes
from wisecrack.models.interface import Example, LogitBias, Reply, Request, Sampling
from wisecrack.models.network import Network
from wisecrack.models.packed_linear import pack_linear_layers
from wisecrack.models.trees import Tree

# Past these a step gets no cheaper for each reply, while an interruption loses more of them.
MOST_REPLIES_ON_A_CPU = 128
MOST_REPLIES_ON_A_GPU = 512
MOST_PICTURES = 24
SHARE_OF_FREE_MEMORY = 0.4


class LocalModel:
    def __init__(self, network: Network, adapter: Path | None = None) -> None:
        if adapter:
            from peft import PeftModel

            PeftModel.from_pretrained(network.model, adapter).merge_and_unload()
        pack_linear_layers(network.model.eval())
        self._network = network

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        return enumerate(self._replies(requests, bias))

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        return enumerate(map(self._scores, examples))

    def _replies(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[list[Reply]]:
        for batch in self._batches(requests):
            trees, seeds = [tree for _, tree in batch], [request.seed for request, _ in batch]
            yield from decode(self._network, trees, seeds, batch[0][0].sampling, bias)

    @torch.inference_mode()
    def _scores(self, example: Example) -> list[float]:
        tree, targets = self._network.chat.example_tree(example)
        states = self._network.branch_states([tree])
        gold = torch.tensor([token for target in targets for token in target], device=states.device)
        losses = cross_entropy(self._network.logits(states), gold, reduction="none")
        return [-answer.mean().item() for answer in losses.split([len(target) for target in targets])]

    def _batches(self, requests: Sequence[Request]) -> Iterator[list[tuple[Request, Tree]]]:
        """Runs of requests that sample alike and fit in the memory at hand."""
        most_slots = self._slots_that_fit()
        on_cpu = self._network.device.type == "cpu"
        most_replies = MOST_REPLIES_ON_A_CPU if on_cpu else MOST_REPLIES_ON_A_GPU
        batch: list[tuple[Request, Tree]] = []
        widest = replies = 0
        for request in requests:
            tree = self._network.chat.request_tree(request)
            self._check_length(tree, request.sampling)
            slots = slots_needed(tree, request.sampling)
            if batch and (
                request.sampling != batch[0][0].sampling
                or len(batch) == MOST_PICTURES
                or replies + len(tree.branches) > most_replies
                or max(widest, slots) * (len(batch) + 1) > most_slots
            ):
                yield batch
                batch, widest, replies = [], 0, 0
            batch.append((request, tree))
            widest, replies = max(widest, slots), replies + len(tree.branches)
        if batch:
            yield batch

    def _slots_that_fit(self) -> int:
        network, config = self._network, self._network.config
        width = config.hidden_size // config.num_attention_heads * config.num_key_value_heads
        slot_bytes = 2 * config.num_hidden_layers * width * network.dtype.itemsize
        return int(SHARE_OF_FREE_MEMORY * free_bytes(network.device) / slot_bytes)

    def _check_length(self, tree: Tree, sampling: Sampling) -> None:
        length, limit = (
            tree.positions.max() + 1 + sampling.max_tokens,
            self._network.config.max_position_embeddings,
        )
        if length > limit:
            raise WisecrackError(
                f"a prompt and its reply need {length} tokens, but the model reads at most {limit}; "
                "shorten the prompt or lower the number of candidates"
            )
