"""Cuts a batch into forward passes that fit the memory at hand. The cuts never change a gradient."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from wisecrack.errors import WisecrackError
from wisecrack.models.backends import Student
from wisecrack.models.blip import Blip
from wisecrack.models.interface import Example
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
    patches: int  # of a picture that is attended to without being among the tree's tokens

    @property
    def size(self) -> int:
        return self.patches + len(self.tree.trunk) + self.answer_tokens

    @property
    def answer_tokens(self) -> int:
        return sum(map(len, self.targets))


@dataclass(frozen=True)
class Budget:
    tokens: int  # in one pass
    recompute: bool  # even one lesson's activations do not fit

    @classmethod
    def of(cls, student: Student, free_bytes: int, optimiser_bytes: int, largest_lesson: int) -> "Budget":
        config, device, number = student.config, student.device, student.dtype.itemsize
        loss = 6 * 4 * chunk_rows(device) * config.vocab_size
        room = SHARE_OF_FREE_MEMORY * free_bytes - optimiser_bytes - loss
        # What a layer keeps of a token for the backward pass; the two norms keep float32.
        layer = (7 * config.hidden_size + 4 * config.intermediate_size) * number + 2 * 4 * config.hidden_size
        token = config.num_hidden_layers * layer
        if recompute := room < largest_lesson * token:
            # Every layer's input, and one layer's activations with their gradients.
            token = config.num_hidden_layers * config.hidden_size * number + 2 * layer
        most = MOST_TOKENS_ON_A_GPU if device.type == "cuda" else MOST_TOKENS_ON_A_CPU
        return cls(min(int(room / token), most), recompute)


def lessons_of(student: Student, example: Example) -> Iterator[Lesson]:
    tree, targets = student.example_tree(example)
    limit = student.config.max_position_embeddings
    # BLIP attends to the picture anew for each answer, so answers gain nothing from sharing a lesson.
    patches, most = (student.patches, 0) if isinstance(student, Blip) else (0, MOST_ANSWER_TOKENS_IN_A_TREE)
    start = tokens = 0
    for index, (answer, target) in enumerate(zip(example.answers, targets, strict=True)):
        if (length := len(tree.trunk) + len(target)) > limit:
            raise WisecrackError(
                f"the training answer that starts {answer[:40]!r} needs {length} tokens with its prompt, "
                f"but the model reads at most {limit}"
            )
        if tokens and tokens + len(target) > most:
            yield Lesson(replace(tree, branches=tree.branches[start:index]), targets[start:index], patches)
            start, tokens = index, 0
        tokens += len(target)
    yield Lesson(replace(tree, branches=tree.branches[start:]), targets[start:], patches)


def share_out(lessons: Sequence[Lesson], processes: int, most_tokens: int) -> list[list[list[Lesson]]]:
    """Each process's passes. The lessons are dealt in turn, from the largest down."""
    ordered = sorted(lessons, key=lambda lesson: lesson.size, reverse=True)
    return [list(_passes(ordered[process::processes], most_tokens)) for process in range(processes)]


def _passes(ordered: list[Lesson], most_tokens: int) -> Iterator[list[Lesson]]:
    """Groups of one lesson or more. Attention pads each to its largest, so like sizes go together."""
    while ordered:
        count = max(most_tokens // ordered[0].size, 1)
        yield ordered[:count]
        del ordered[:count]
