"""Cuts a batch into forward passes that fit the memory at hand. The cuts never change a gradient."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from wisecrack.errors import WisecrackError
from wisecrack.models.hardware import free_bytes
from wisecrack.models.interface import Example
from wisecrack.models.network import Network
from wisecrack.models.trees import Tree
from wisecrack.training.losses import chunk_rows

# Attention is quadratic in a tree's size, so past this it is cheaper to read the prompt again.
MOST_ANSWER_TOKENS_IN_A_TREE = 1024
# Past these a pass gets no cheaper for each token.
MOST_TOKENS_ON_A_CPU = 1024
MOST_TOKENS_ON_A_GPU = 8192
SHARE_OF_FREE_MEMORY = 0.8


@dataclass(frozen=True)
class Lesson:
    """A tree, and the tokens that each of its branches should predict."""

    tree: Tree
    targets: list[list[int]]

    @property
    def size(self) -> int:
        return len(self.tree.trunk) + self.answer_tokens

    @property
    def answer_tokens(self) -> int:
        return sum(map(len, self.targets))


@dataclass(frozen=True)
class Budget:
    tokens: int  # in one pass
    recompute: bool  # even one lesson's activations do not fit

    @classmethod
    def at_hand(cls, network: Network, largest_lesson: int) -> "Budget":
        config, device = network.config, network.device
        # AdamW has yet to make a gradient and two moments for each weight that it trains.
        optimiser = 3 * sum(weight.nbytes for weight in network.model.parameters() if weight.requires_grad)
        loss = 6 * 4 * chunk_rows(device) * config.vocab_size
        room = SHARE_OF_FREE_MEMORY * free_bytes(device) - optimiser - loss
        # What the layers keep of a token for the backward pass; the two norms keep float32.
        numbers = 7 * config.hidden_size + 4 * config.intermediate_size
        token = config.num_hidden_layers * (numbers * network.dtype.itemsize + 2 * 4 * config.hidden_size)
        most = MOST_TOKENS_ON_A_GPU if device.type == "cuda" else MOST_TOKENS_ON_A_CPU
        return cls(tokens=min(int(room / token), most), recompute=room < largest_lesson * token)


def lessons_of(network: Network, example: Example) -> Iterator[Lesson]:
    tree, targets = network.chat.example_tree(example)
    limit = network.config.max_position_embeddings
    start = tokens = 0
    for index, (answer, target) in enumerate(zip(example.answers, targets, strict=True)):
        if (length := len(tree.trunk) + len(target)) > limit:
            raise WisecrackError(
                f"the training answer that starts {answer[:40]!r} needs {length} tokens with its prompt, "
                f"but the model reads at most {limit}"
            )
        if tokens and tokens + len(target) > MOST_ANSWER_TOKENS_IN_A_TREE:
            yield Lesson(replace(tree, branches=tree.branches[start:index]), targets[start:index])
            start, tokens = index, 0
        tokens += len(target)
    yield Lesson(replace(tree, branches=tree.branches[start:]), targets[start:])


def passes(lessons: Sequence[Lesson], most_tokens: int) -> Iterator[list[Lesson]]:
    """Groups of one lesson or more. Attention pads each to its largest, so like sizes go together."""
    ordered = sorted(lessons, key=lambda lesson: lesson.size, reverse=True)
    while ordered:
        count = max(most_tokens // ordered[0].size, 1)
        yield ordered[:count]
        del ordered[:count]
