"""What calls cost, and the most that they can cost, worked out without making any."""

import math
from dataclasses import dataclass

from wisecrack.models.hosted.server import Server

BATCH_SHARE = 0.5  # of the price
FRAMING_TOKENS = 150  # the chat template, a list's schema, and the line that asks for it or an opening


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0  # dollars

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cost + other.cost,
        )


@dataclass(frozen=True)
class PlannedCalls:
    """What one step will ask a server about each picture in some splits."""

    step: str
    model: str
    server: Server
    splits: tuple[str, ...]
    per_picture: int
    prompt_characters: int
    max_tokens: int
    with_picture: bool


def priced(server: Server, input_tokens: int, output_tokens: int, requests: int = 1) -> Usage:
    price = server.price
    cost = (input_tokens * price.input + output_tokens * price.output) / 1e6 if price else 0.0
    return Usage(requests, input_tokens, output_tokens, cost * BATCH_SHARE if server.batch else cost)


def estimate(
    server: Server, *, requests: int, prompt_characters: int, max_tokens: int, with_picture: bool
) -> Usage:
    """The most that `requests` calls of this size use: a token for each character, and replies in full."""
    read = FRAMING_TOKENS + prompt_characters + with_picture * _picture_tokens(server.longest_side)
    written = max_tokens + server.reasoning_tokens
    return priced(server, requests * read, requests * written, requests)


def likely_cost(calls: PlannedCalls) -> float:
    """For one picture. A token has over three characters, and a reply stops well short of its limit."""
    read = calls.prompt_characters // 3 + calls.with_picture * _picture_tokens(calls.server.longest_side) // 2
    return calls.per_picture * priced(calls.server, read, calls.max_tokens // 3).cost


def _picture_tokens(side: int) -> int:
    """Above both of OpenAI's tariffs: 85 plus 170 for a 512-pixel tile, and 1.2 for a 32-pixel patch."""
    return 255 + 2 * math.ceil(side / 32) ** 2
