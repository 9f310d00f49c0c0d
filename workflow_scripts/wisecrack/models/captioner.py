"""The in-process back end for BLIP."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import torch
from torch import Tensor
from transformers import GenerationConfig

from wisecrack.models.batches import batches, check_length
from wisecrack.models.blip import Blip
from wisecrack.models.interface import Example, LogitBias, Reply, Request
from wisecrack.models.local import answer_scores
from wisecrack.models.lora import apply_adapter
from wisecrack.models.padded import draw_replies, replies_by_request
from wisecrack.models.sampling import logit_offsets, uniform_draws

# Each row keeps its picture's keys and values in every layer: 43 MB in float32 for the base model.
MOST_ROWS = 16

Row = tuple[Request, Tensor]  # with the draws of one of its replies


class Captioner:
    def __init__(self, blip: Blip, adapter: Path | None = None) -> None:
        if adapter:
            apply_adapter(blip.model, adapter)
        blip.model.eval().text_decoder.generation_config = GenerationConfig(
            pad_token_id=blip.config.pad_token_id
        )
        self._blip = blip

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        self._blip.expect(request.picture for request in requests)
        rows = (
            (request, draws)
            for request in requests
            for draws in uniform_draws(request.seed, len(request.prompts), request.sampling)
        )
        sample = partial(self._sample, bias=bias)
        yield from replies_by_request(requests, batches(rows, _fit_together), sample)

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        self._blip.expect(example.picture for example in examples)
        return enumerate(answer_scores(self._blip, example) for example in examples)

    def _sample(self, rows: list[Row], bias: LogitBias) -> list[Reply]:
        blip, first = self._blip, rows[0][0]
        start, sampling = blip.start(first.opening), first.sampling
        check_length(len(start) + sampling.max_tokens, blip.config)

        @cache
        def is_last(token: int) -> bool:
            return token == blip.end_token or any(stop in blip.decode([token]) for stop in sampling.stop)

        tokens = torch.tensor([start] * len(rows), device=blip.device)
        generate = partial(
            blip.model.text_decoder.generate,
            input_ids=tokens,
            attention_mask=torch.ones_like(tokens),
            encoder_hidden_states=blip.features([request.picture for request, _ in rows]),
        )
        draws = torch.stack([draws for _, draws in rows]).to(blip.device)
        offsets = logit_offsets(bias, blip.config.vocab_size).to(blip.device)
        return draw_replies(generate, len(start), sampling, draws, offsets, is_last, blip.decode)


def _fit_together(rows: list[Row]) -> bool:
    return len(rows) <= MOST_ROWS and len({(request.sampling, request.opening) for request, _ in rows}) == 1
