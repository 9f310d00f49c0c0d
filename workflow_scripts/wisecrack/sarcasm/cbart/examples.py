"""Synthetic training data: a sentence is damaged, and the example says how to take one step back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from random import Random

REPLACED_SHARE = 0.15
SHORTEST_WINDOW = 8


class Label(IntEnum):
    KEEP = 0
    REPLACE = 1
    INSERT = 2  # one token, before this one


@dataclass(frozen=True)
class EditExample:
    tokens: list[int]  # what the encoder reads, from <s> to </s>
    labels: list[Label]  # one for each token
    target: list[int]  # the tokens once every label is carried out


def template(tokens: Sequence[int], labels: Sequence[int], mask: int) -> list[int]:
    """The target as the decoder sees it, with a mask wherever it has to write."""
    return [
        slot
        for token, label in zip(tokens, labels, strict=True)
        for slot in ([token], [mask], [mask, token])[label]
    ]


def deletion(sentence: Sequence[int], _: Sequence[int], random: Random) -> EditExample:
    inner = range(1, len(sentence) - 1)
    return _without(sentence, set(random.sample(inner, random.randint(1, len(inner) - 1))))


def replacement(sentence: Sequence[int], noise: Sequence[int], random: Random) -> EditExample:
    return _with_noise(_without(sentence, ()), noise, random)


def window(sentence: Sequence[int], noise: Sequence[int], random: Random) -> EditExample:
    """A stretch of the sentence, whose own ends give way to <s> and </s>."""
    size = random.randint(SHORTEST_WINDOW, len(sentence))
    first = random.randint(0, len(sentence) - size)
    outside = {*range(1, first + 1), *range(first + size - 1, len(sentence) - 1)}
    return _with_noise(_without(sentence, outside), noise, random)


DAMAGES = (deletion,) * 5 + (replacement,) * 2 + (window,) * 3


@dataclass(frozen=True)
class EditExamples:
    """Ten for each sentence. Each is made when it is asked for, and is the same every time."""

    sentences: Sequence[Sequence[int]]
    noise: Sequence[int]  # the tokens that may overwrite another
    seed: int

    def __len__(self) -> int:
        return len(self.sentences) * len(DAMAGES)

    def __getitem__(self, index: int) -> EditExample:
        sentence, damage = divmod(index, len(DAMAGES))
        return DAMAGES[damage](self.sentences[sentence], self.noise, Random(f"{self.seed} {index}"))


def _without(sentence: Sequence[int], removed: Collection[int]) -> EditExample:
    """The target restores only the leftmost token of each gap."""
    kept = [place for place in range(len(sentence)) if place not in removed]
    return EditExample(
        [sentence[place] for place in kept],
        [Label.INSERT if place - 1 in removed else Label.KEEP for place in kept],
        [token for place, token in enumerate(sentence) if place not in removed or place - 1 not in removed],
    )


def _with_noise(example: EditExample, noise: Sequence[int], random: Random) -> EditExample:
    tokens, labels = list(example.tokens), list(example.labels)
    inner = range(1, len(tokens) - 1)
    untouched = [place for place in inner if labels[place] == Label.KEEP]
    for place in random.sample(untouched, max(1, int(REPLACED_SHARE * len(inner)))):
        tokens[place], labels[place] = random.choice(noise), Label.REPLACE
    return EditExample(tokens, labels, example.target)
