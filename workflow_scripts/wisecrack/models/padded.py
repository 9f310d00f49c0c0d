"""The in-process back end for any architecture: transformers' generate() on padded rows.

Every reply reads its own copy of the prompt, so this is slower than token trees.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from transformers import GenerationConfig

from wisecrack.models.batches import batches, cached_numbers, check_length
from wisecrack.models.chat import Chat
from wisecrack.models.hardware import avoid_cudnn_attention, free_bytes
from wisecrack.models.interface import Example, LogitBias, Reply, Request, Sampling
from wisecrack.models.lora import apply_adapter
from wisecrack.models.prefetch import Prefetcher
from wisecrack.models.sampling import logit_offsets, pick_tokens, uniform_draws

MOST_ROWS = 64
SHARE_OF_FREE_MEMORY = 0.6
# All prompts are read at once, and one layer's work on a token takes about this many hidden states.
STATES_IN_A_LAYER = 40


@dataclass(frozen=True)
class Row:
    text: str
    image: Image.Image | None
    sampling: Sampling
    draws: Tensor
    size: int  # in tokens, with the longest reply


class PaddedModel:
    def __init__(self, model: Any, chat: Chat, adapter: Path | None = None) -> None:
        if adapter:
            apply_adapter(model, adapter)
        avoid_cudnn_attention()
        # The model's own file may ask for a repetition penalty, beams or a temperature.
        model.generation_config = GenerationConfig(pad_token_id=chat.tokenizer.pad_token_id)
        self._model = model.eval()
        self._chat = chat
        self._config = model.config.get_text_config()
        self._images = Prefetcher(chat.image)

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        self._images.expect(request.picture for request in requests)
        numbers = cached_numbers(self._config) + STATES_IN_A_LAYER * self._config.hidden_size
        most_tokens = (
            SHARE_OF_FREE_MEMORY * free_bytes(self._model.device) / numbers / self._model.dtype.itemsize
        )

        def fits(rows: list[Row]) -> bool:
            alike = len({(row.sampling, row.image is None) for row in rows}) == 1
            return alike and len(rows) <= min(MOST_ROWS, most_tokens / max(row.size for row in rows))

        rows = (row for request in requests for row in self._rows(request))
        replies = (reply for batch in batches(rows, fits) for reply in self._sample(batch, bias))
        for index, request in enumerate(requests):
            yield index, [next(replies) for _ in request.prompts]

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        self._images.expect(example.picture for example in examples)
        return enumerate(map(self._scores, examples))

    def _rows(self, request: Request) -> Iterator[Row]:
        chat, sampling = self._chat, request.sampling
        image = self._images.take(request.picture) if request.picture else None
        texts = [
            chat.text(text, with_picture=bool(image), opening=request.opening) for text in request.prompts
        ]
        longest = max(set(texts), key=lambda text: len(chat.encode(text)))
        size = chat.inputs([longest], [image]).input_ids.shape[1] + sampling.max_tokens
        check_length(size, self._config)
        for text, draws in zip(texts, uniform_draws(request.seed, len(texts), sampling), strict=True):
            yield Row(text, image, sampling, draws, size)

    def _sample(self, rows: list[Row], bias: LogitBias) -> list[Reply]:
        chat, device, sampling = self._chat, self._model.device, rows[0].sampling
        inputs = chat.inputs([row.text for row in rows], [row.image for row in rows])
        start = inputs.input_ids.shape[1]
        draws = torch.stack([row.draws for row in rows]).to(device)
        offsets = logit_offsets(bias, self._config.vocab_size).to(device)
        generate = partial(self._model.generate, **inputs.to(device, self._model.dtype))
        is_last = chat.reply_ends(sampling.stop)
        return draw_replies(generate, start, sampling, draws, offsets, is_last, chat.decode)

    def _scores(self, example: Example) -> list[float]:
        image = self._images.take(example.picture) if example.picture else None
        prompt = self._chat.text(example.prompt, with_picture=bool(image), opening=example.opening)
        return [self._score(image, *self._chat.answered(prompt, answer)) for answer in example.answers]

    @torch.inference_mode()
    def _score(self, image: Image.Image | None, text: str, answer: list[int]) -> float:
        inputs = self._chat.inputs([text], [image]).to(self._model.device, self._model.dtype)
        check_length(inputs.input_ids.shape[1] + 1, self._config)
        count = len(answer) + 1
        logits = self._model(**inputs, use_cache=False, logits_to_keep=count).logits[0, -count:]
        scores = logits.float().log_softmax(dim=-1)
        # Nothing says which of several end tokens closes a turn, so any of them counts.
        ending = scores[-1, self._chat.end_tokens].logsumexp(dim=0)
        return float(scores[range(len(answer)), answer].sum() + ending) / count


def draw_replies(
    generate: Callable[..., Tensor],
    start: int,
    sampling: Sampling,
    draws: Tensor,
    offsets: Tensor,
    is_last: Callable[[int], bool],
    decode: Callable[[list[int]], str],
) -> list[Reply]:
    """Steer transformers' greedy `generate`, on rows of `start` tokens, by our own draws."""

    def choose(tokens: Tensor, logits: Tensor) -> Tensor:
        """Leaves greedy search no token but the one that we drew."""
        picked = pick_tokens(logits + offsets, sampling, draws[:, tokens.shape[1] - start])
        return torch.full_like(logits, -torch.inf).scatter_(1, picked[:, None], 0)

    def have_ended(tokens: Tensor, _logits: Any) -> Tensor:
        return torch.tensor([is_last(token) for token in tokens[:, -1].tolist()], device=tokens.device)

    def reply(tokens: list[int]) -> Reply:
        length = next((place for place, token in enumerate(tokens, start=1) if is_last(token)), None)
        return Reply(decode(tokens[:length]), cut_off=length is None)

    output = generate(
        max_new_tokens=sampling.max_tokens, logits_processor=[choose], stopping_criteria=[have_ended]
    )
    return [reply(tokens) for tokens in output[:, start:].tolist()]
