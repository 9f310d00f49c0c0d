"""Proof that a server applies a bias. Some drop it without a word, or only with a picture or a schema."""

import re
from collections.abc import Callable
from dataclasses import replace

from PIL import Image

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.calls import STRONGEST_BIAS, CallBuilder, data_url
from wisecrack.models.hosted.dialects import Fields
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Reply, Request

Canary = tuple[int, str]  # a token's id and its text
Ask = Callable[[Fields, Usage], Reply]

REPEATS = 3  # in a row, which chance does not give
TOKENS = 6
TOKENS_BEFORE_AN_ITEM = 18  # a schema forces the start of its JSON, whatever the bias


def prove_bias(model: str, server: Server, ask: Ask, canary: Canary | None, like: Request) -> None:
    """Force one token in a request of the same shape. Ids from the wrong tokenizer fail this too."""
    if canary is None:
        raise WisecrackError("a logit bias needs the model's token ids; set its tokenizer")
    token, text = canary
    length = TOKENS + TOKENS_BEFORE_AN_ITEM * bool(like.items)
    sampling = replace(like.sampling, max_tokens=length)
    request = replace(like, prompts=("Name some colours.",), sampling=sampling, opening="")
    builder = CallBuilder(model, server, {token: STRONGEST_BIAS})
    # Not the user's picture, which a content filter might block.
    picture = data_url(Image.new("RGB", (64, 64), "gray")) if like.picture else None
    answer = ask(builder.body_showing(picture, request), builder.worst_case(request))
    if text.strip() * REPEATS not in re.sub(r"\s", "", answer.text):
        raise WisecrackError(
            f"the server ignores logit_bias, or tokenizer is not this model's: forcing token {token} did not "
            f"give {text.strip()!r}; give the biased methods a resolver that honours a bias"
        )
