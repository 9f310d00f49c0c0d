"""The in-process back end for language models that see no picture. A prompt is plain text to continue.

A batch is one sequence, in which a mask keeps the rows apart. So the examples that prompts start with are
read once and held once, and a row that has ended costs nothing more.
"""

import inspect
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import DynamicCache

from wisecrack.errors import WisecrackError
from wisecrack.models.batches import batches, check_length
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Example, LogitBias, Precision, Reply, Request, Sampling
from wisecrack.models.judges import load_judge, load_tokenizer
from wisecrack.models.sampling import logit_offsets, pick_tokens, uniform_draws

MOST_ROWS = 64
SHARED = -1


@dataclass(frozen=True)
class Row:
    tokens: list[int]
    sampling: Sampling
    draws: Tensor


def is_text_model(checkpoint: Checkpoint) -> bool:
    config = json.loads((checkpoint.folder() / "config.json").read_bytes())
    names = config.get("architectures") or []
    return "vision_config" not in config and any(
        name.endswith(("ForCausalLM", "LMHeadModel")) for name in names
    )


class Packed:
    """The tokens that the model has read, each with the row that it belongs to."""

    def __init__(self, model: Any) -> None:
        self._model = model
        # transformers is renaming this argument, and would swallow the wrong name in silence.
        is_renamed = "cache" in inspect.signature(model.base_model.forward).parameters
        self._cache = {"cache" if is_renamed else "past_key_values": DynamicCache()}
        self._owners: list[int] = []
        self._lengths: dict[int, int] = {}

    def read(self, pieces: dict[int, list[int]]) -> Tensor:
        """Continue each row, or first the shared start. Gives the state after each token."""
        owners = [row for row, tokens in pieces.items() for _ in tokens]
        positions: list[int] = []
        for row, tokens in pieces.items():
            start = self._lengths.get(row, self._lengths.get(SHARED, 0))
            self._lengths[row] = start + len(tokens)
            positions += range(start, self._lengths[row])
        self._owners += owners
        device, dtype = self._model.device, self._model.dtype
        keys, queries = torch.tensor(self._owners, device=device), torch.tensor(owners, device=device)
        visible = ((keys == SHARED) | (keys == queries[:, None])).tril(len(keys) - len(queries))
        mask = torch.zeros(visible.shape, dtype=dtype, device=device).masked_fill(~visible, -torch.inf)
        outputs = self._model.base_model(
            input_ids=torch.tensor(
                [[token for tokens in pieces.values() for token in tokens]], device=device
            ),
            position_ids=torch.tensor([positions], device=device),
            attention_mask=mask[None, None],
            **self._cache,
        )
        states: Tensor = outputs.last_hidden_state[0]
        return states


class TextModel:
    def __init__(self, checkpoint: Checkpoint, precision: Precision) -> None:
        self._model = load_judge(checkpoint, "AutoModelForCausalLM", "a language model", precision)
        self._tokenizer = load_tokenizer(checkpoint, self._model.config)
        self._name = checkpoint.name
        self._spelling = cache(self._tokenizer.decode)

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        def fits(rows: list[Row]) -> bool:
            return len(rows) <= MOST_ROWS and rows[0].sampling == rows[-1].sampling

        rows = (row for request in requests for row in self._rows(request))
        replies = (reply for batch in batches(rows, fits) for reply in self._sample(batch, bias))
        for index, request in enumerate(requests):
            yield index, [next(replies) for _ in request.prompts]

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        return enumerate(map(self._scores, examples))

    def _rows(self, request: Request) -> Iterator[Row]:
        self._refuse_picture(request)
        draws = uniform_draws(request.seed, len(request.prompts), request.sampling)
        for prompt, own in zip(request.prompts, draws, strict=True):
            tokens = self._tokenizer.encode(f"{prompt} {request.opening}".rstrip(" "), verbose=False)
            check_length(len(tokens) + request.sampling.max_tokens, self._model.config)
            yield Row(tokens, request.sampling, own)

    @torch.inference_mode()
    def _sample(self, rows: list[Row], bias: LogitBias) -> list[Reply]:
        sampling, device, packed = rows[0].sampling, self._model.device, Packed(self._model)
        offsets = logit_offsets(bias, self._model.config.vocab_size).to(device)
        columns = zip(*(row.tokens[:-1] for row in rows), strict=False)
        if shared := [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]:
            packed.read({SHARED: shared})
        unread = {number: row.tokens[len(shared) :] for number, row in enumerate(rows)}
        written: list[list[int]] = [[] for _ in rows]
        for step in range(sampling.max_tokens):
            last = torch.tensor([len(tokens) for tokens in unread.values()]).cumsum(0) - 1
            draws = torch.stack([rows[number].draws[step] for number in unread]).to(device)
            picked = pick_tokens(self._logits(packed.read(unread)[last]) + offsets, sampling, draws).tolist()
            for number, token in zip(unread, picked, strict=True):
                written[number].append(token)
            unread = {n: written[n][-1:] for n in unread if not self._ends(written[n][-1], sampling)}
            if not unread:
                break
        texts = self._tokenizer.batch_decode(written, skip_special_tokens=True)
        return [Reply(text, cut_off=number in unread) for number, text in enumerate(texts)]

    @torch.inference_mode()
    def _scores(self, example: Example) -> list[float]:
        """An answer's ending is a line break, as in the text that such a model has learned from."""
        self._refuse_picture(example)
        encode, packed = self._tokenizer.encode, Packed(self._model)
        prompt = encode(f"{example.prompt} {example.opening}".rstrip(" "), verbose=False)
        answers = [encode(f" {text}\n", add_special_tokens=False, verbose=False) for text in example.answers]
        check_length(len(prompt) + max(map(len, answers)), self._model.config)
        pieces = {number: [prompt[-1], *tokens[:-1]] for number, tokens in enumerate(answers)}
        states = packed.read({SHARED: prompt[:-1], **pieces})[len(prompt) - 1 :]
        gold = torch.tensor([token for tokens in answers for token in tokens], device=states.device)
        losses = cross_entropy(self._logits(states), gold, reduction="none")
        return [-answer.mean().item() for answer in losses.split([len(tokens) for tokens in answers])]

    def _refuse_picture(self, question: Request | Example) -> None:
        if question.picture:
            raise WisecrackError(f"{self._name} reads only text, and this step asks it about a picture")

    def _logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self._model.get_output_embeddings()(states)
        return logits.float()

    def _ends(self, token: int, sampling: Sampling) -> bool:
        is_special = token in self._tokenizer.all_special_ids
        return is_special or any(mark in self._spelling(token) for mark in sampling.stop)
