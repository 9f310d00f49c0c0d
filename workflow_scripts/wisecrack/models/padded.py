"""The in-process back end for any architecture: transformers' generate() on padded rows.

Replies to one prompt read it once. Prompts that only start alike are each read whole, unlike on trees.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from transformers import Cache, GenerationConfig, GenerationMixin

from wisecrack.models.batches import batches, cached_numbers, check_length
from wisecrack.models.chat import Chat
from wisecrack.models.hardware import avoid_cudnn_attention, free_bytes, halved_to_fit
from wisecrack.models.interface import Example, LogitBias, Reply, Request, Sampling
from wisecrack.models.lora import apply_adapter
from wisecrack.models.picture_chat import PictureChat
from wisecrack.models.prefetch import Prefetcher
from wisecrack.models.sampling import logit_offsets, pick_tokens, uniform_draws
from wisecrack.models.text_chat import TextChat

MOST_ROWS = 64
MOST_SHARING_ROWS_ON_CUDA = 512  # they bring no pixels of their own into the host's memory
# With fewer replies to a prompt, a batch of many prompts gains more than sharing one does.
LEAST_ROWS_TO_SHARE = 8
STATE_OUTSIDE_THE_CACHE = ("recurrent_gemma",)
SHARE_OF_FREE_MEMORY = 0.6
# All prompts are read at once, and one layer's work on a token takes about this many hidden states.
STATES_IN_A_LAYER = 40
# transformers renamed this argument of generate() within the versions that we take.
CACHE = min(
    {"cache", "past_key_values"} & {*signature(GenerationMixin.prepare_inputs_for_generation).parameters}
)


@dataclass(frozen=True)
class PaddedRow:
    prompt: Any  # as the chat's `inputs` takes it
    image: Image.Image | None
    sampling: Sampling
    draws: Tensor
    size: int  # in tokens, with the longest reply
    shared: int | None = None  # the request's index, if all its many rows have this prompt


class PaddedBackend[SomeChat: Chat](ABC):
    def __init__(self, model: Any, chat: SomeChat, adapter: Path | None = None) -> None:
        if adapter:
            apply_adapter(model, adapter)
        avoid_cudnn_attention()
        # The model's own file may ask for a repetition penalty, beams or a temperature.
        model.generation_config = GenerationConfig(pad_token_id=chat.tokenizer.pad_token_id)
        self._model = model.eval()
        self._chat = chat
        self._config = model.config.get_text_config()

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        numbers = cached_numbers(self._config) + STATES_IN_A_LAYER * self._config.hidden_size
        # In eight bits, the embeddings keep their file's format, which may be narrower than the rest.
        size = max(weight.dtype.itemsize for weight in self._model.parameters())
        most_tokens = SHARE_OF_FREE_MEMORY * free_bytes(self._model.device) / numbers / size
        most_sharing = MOST_SHARING_ROWS_ON_CUDA if self._model.device.type == "cuda" else MOST_ROWS

        def fits(rows: list[PaddedRow]) -> bool:
            alike = len({(row.sampling, row.image is None, row.shared is None) for row in rows}) == 1
            shared = {row.shared for row in rows if row.shared is not None}
            # A request that shares its prompt joins others only whole, or the prompt would be read twice.
            count = sum(len(requests[index].prompts) for index in shared) if len(shared) > 1 else len(rows)
            most_rows = most_sharing if shared else MOST_ROWS
            return alike and count <= min(most_rows, most_tokens / max(row.size for row in rows))

        def rows() -> Iterator[PaddedRow]:
            for index, request in enumerate(requests):
                shared = index if _is_worth_sharing(request) else None
                yield from (replace(row, shared=shared) for row in self._rows(request))

        yield from replies_by_request(requests, batches(rows(), fits), partial(self._sample, bias=bias))

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        return enumerate(map(self._scores, examples))

    @abstractmethod
    def _rows(self, request: Request) -> Iterator[PaddedRow]: ...

    @abstractmethod
    def _inputs(self, rows: list[PaddedRow]) -> Any: ...

    @abstractmethod
    def _scores(self, example: Example) -> list[float]: ...

    def _sample(self, rows: list[PaddedRow], bias: LogitBias) -> list[Reply]:
        chat, device, sampling = self._chat, self._model.device, rows[0].sampling
        inputs = None if rows[0].shared is None else self._read_once(rows)
        inputs = inputs or self._inputs(rows).to(device)
        start = inputs["input_ids"].shape[1]
        draws = torch.stack([row.draws for row in rows]).to(device)
        offsets = logit_offsets(bias, self._config.vocab_size).to(device)
        generate = partial(self._model.generate, **inputs)
        is_last = chat.reply_ends(sampling.stop)
        return draw_replies(generate, start, sampling, draws, offsets, is_last, chat.decode)

    def _read_once(self, rows: list[PaddedRow]) -> dict[str, Any] | None:
        """Inputs that go on from each prompt's last token. None for a model that has no cache to copy."""
        distinct = {row.shared: row for row in rows}
        once = self._inputs(list(distinct.values())).to(self._model.device)
        shortest = once["attention_mask"].sum(dim=1).min()
        if shortest < 2 or self._config.model_type in STATE_OUTSIDE_THE_CACHE:
            return None
        by_token = {name: value for name, value in once.items() if value.shape[:2] == once["input_ids"].shape}
        start = {**once, **{name: value[:, :-1] for name, value in by_token.items()}}
        # Models with M-RoPE keep outside the cache how far each row's picture has shifted its positions.
        base = self._model.base_model
        base.rope_deltas = None
        read = self._model.generate(**start, max_new_tokens=1, return_dict_in_generate=True)
        if not isinstance(cache := read.past_key_values, Cache):
            return None
        copies = torch.tensor([list(distinct).index(row.shared) for row in rows], device=self._model.device)
        # Beam search copies rows by this call, so each architecture's cache knows it.
        cache.reorder_cache(copies)
        if base.rope_deltas is not None:
            base.rope_deltas = base.rope_deltas[copies]
        return {name: value[copies] for name, value in by_token.items()} | {CACHE: cache}

    @torch.inference_mode()
    def _score(self, inputs: Any, answer: list[int], endings: list[int]) -> float:
        """`inputs` end with the answer. Nothing says which of the `endings` closes a turn, so any counts."""
        inputs = inputs.to(self._model.device)
        check_length(inputs.input_ids.shape[1] + 1, self._config)
        count = len(answer) + 1
        logits = self._model(**inputs, use_cache=False, logits_to_keep=count).logits[0, -count:]
        scores = logits.float().log_softmax(dim=-1)
        return float(scores[range(len(answer)), answer].sum() + scores[-1, endings].logsumexp(dim=0)) / count


class PaddedModel(PaddedBackend[PictureChat]):
    def __init__(self, model: Any, chat: PictureChat, adapter: Path | None = None) -> None:
        super().__init__(model, chat, adapter)
        self._images = Prefetcher(chat.image)

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        self._images.expect(request.picture for request in requests)
        return super().generate(requests, bias)

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        self._images.expect(example.picture for example in examples)
        return super().score(examples)

    def _rows(self, request: Request) -> Iterator[PaddedRow]:
        chat, sampling = self._chat, request.sampling
        image = self._images.take(request.picture) if request.picture else None
        texts = [
            chat.text(text, with_picture=bool(image), opening=request.opening) for text in request.prompts
        ]
        longest = max(set(texts), key=lambda text: len(chat.encode(text)))
        size = chat.inputs([longest], [image]).input_ids.shape[1] + sampling.max_tokens
        check_length(size, self._config)
        for text, draws in zip(texts, uniform_draws(request.seed, len(texts), sampling), strict=True):
            yield PaddedRow(text, image, sampling, draws, size)

    def _inputs(self, rows: list[PaddedRow]) -> Any:
        inputs = self._chat.inputs([row.prompt for row in rows], [row.image for row in rows])
        return inputs.to(self._model.dtype)

    def _scores(self, example: Example) -> list[float]:
        chat = self._chat
        image = self._images.take(example.picture) if example.picture else None
        prompt = chat.text(example.prompt, with_picture=bool(image), opening=example.opening)
        return [
            self._score(chat.inputs([text], [image]).to(self._model.dtype), tokens, chat.end_tokens)
            for text, tokens in (chat.answered(prompt, answer) for answer in example.answers)
        ]


class PaddedTextModel(PaddedBackend[TextChat]):
    def _rows(self, request: Request) -> Iterator[PaddedRow]:
        tree, sampling = self._chat.request_tree(request), request.sampling
        size = tree.positions.max() + 1 + sampling.max_tokens
        check_length(size, self._config)
        draws = uniform_draws(request.seed, len(tree.branches), sampling)
        for branch, own in zip(tree.branches, draws, strict=True):
            yield PaddedRow(tree.trunk + branch, None, sampling, own, size)

    def _inputs(self, rows: list[PaddedRow]) -> Any:
        return self._chat.inputs([row.prompt for row in rows])

    def _scores(self, example: Example) -> list[float]:
        chat = self._chat
        tree, targets = chat.example_tree(example)
        turn_ends = chat.end_tokens if chat.is_chat(example) else []
        return [
            self._score(chat.inputs([tree.trunk + branch]), target[:-1], turn_ends or target[-1:])
            for branch, target in zip(tree.branches, targets, strict=True)
        ]


def _is_worth_sharing(request: Request) -> bool:
    return len(request.prompts) >= LEAST_ROWS_TO_SHARE and len(set(request.prompts)) == 1


def replies_by_request[Row](
    requests: Sequence[Request], batched: Iterable[list[Row]], sample: Callable[[list[Row]], list[Reply]]
) -> Iterator[tuple[int, list[Reply]]]:
    """`batched` holds a row for each prompt of each request, in order."""
    replies = (reply for batch in batched for reply in halved_to_fit(sample, batch))
    for index, request in enumerate(requests):
        yield index, [next(replies) for _ in request.prompts]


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
