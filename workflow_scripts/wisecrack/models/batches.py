"""What fits in a model's context, and how many replies fit in the memory at hand."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from wisecrack.errors import WisecrackError


def batches[T](items: Iterable[T], fits: Callable[[list[T]], bool]) -> Iterator[list[T]]:
    """The longest runs that fit. An item that does not fit alone is tried all the same."""
    batch: list[T] = []
    for item in items:
        if batch and not fits([*batch, item]):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def cached_numbers(config: Any) -> int:
    """The keys and values that a decoder keeps of one token."""
    heads = config.num_attention_heads
    head_width = getattr(config, "head_dim", None) or config.hidden_size // heads
    width = head_width * getattr(config, "num_key_value_heads", heads)
    return int(2 * config.num_hidden_layers * width)


def check_length(tokens: int, config: Any) -> None:
    if tokens > (limit := getattr(config, "max_position_embeddings", tokens)):
        raise WisecrackError(
            f"a prompt and its reply need {tokens} tokens, but the model reads at most {limit}; "
            "shorten the prompt or lower the number of candidates"
        )
