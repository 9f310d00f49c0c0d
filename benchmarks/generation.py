"""Time 20 candidates of 24 tokens for each picture, against generate(num_return_sequences=20).

A CPU gets SmolVLM-500M and the demo cartoons. A GPU gets LLaVA-1.5-13B's shapes with random weights and
a prompt of 800 tokens. Both sides open and encode every picture in the timed part, and may not end early.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from workbench import (
    LLAVA_13B,
    ON_GPU,
    PROMPT_TOKENS,
    TINY,
    Shape,
    alone,
    hardware,
    now,
    random_chat,
    random_model,
    random_picture,
    random_qwen,
    random_text,
)

from wisecrack.data.store import file_digest
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Picture, Request, Sampling
from wisecrack.models.loading import load_model
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network, runs_on_trees
from wisecrack.models.padded import PaddedModel
from wisecrack.models.picture_chat import PictureChat
from wisecrack.paths import RESOURCES

CANDIDATES = 20
SAMPLING = Sampling(max_tokens=24, temperature=0.8, top_k=40)
SMOLVLM = "HuggingFaceTB/SmolVLM-500M-Instruct"
QWEN = "Qwen3.5-9B's shapes" if ON_GPU else "a small Qwen3.5"
PROMPT = "What is odd in this picture? Write a short joke about it that a character in the picture might say."

Sampler = Callable[[list[Picture]], None]


def ours(model: Any, chat: PictureChat, prompt: str) -> Sampler:
    # With no store of picture features.
    backend = LocalModel(Network(model, chat)) if runs_on_trees(model.config) else PaddedModel(model, chat)
    endless = dict.fromkeys(chat.end_tokens, -torch.inf)

    def sample(pictures: list[Picture]) -> None:
        requests = [Request(picture, (prompt,) * CANDIDATES, SAMPLING, seed=0) for picture in pictures]
        replies = [reply for _, replies in backend.generate(requests, endless) for reply in replies]
        assert sum(reply.cut_off for reply in replies) == CANDIDATES * len(pictures)

    return sample


def peer(model: Any, chat: PictureChat, prompt: str) -> Sampler:
    model.eval()

    def sample(pictures: list[Picture]) -> None:
        texts = [chat.text(prompt, with_picture=True)] * len(pictures)
        inputs = chat.inputs(texts, [chat.image(picture) for picture in pictures])
        output = model.generate(
            **inputs.to(model.device, model.dtype),
            num_return_sequences=CANDIDATES,
            min_new_tokens=SAMPLING.max_tokens,
            max_new_tokens=SAMPLING.max_tokens,
            do_sample=True,
            temperature=SAMPLING.temperature,
            top_k=SAMPLING.top_k,
            top_p=SAMPLING.top_p,
            pad_token_id=chat.tokenizer.pad_token_id,
        )[:, inputs.input_ids.shape[1] :]
        assert output.shape == (CANDIDATES * len(pictures), SAMPLING.max_tokens)
        chat.tokenizer.batch_decode(output, skip_special_tokens=True)

    return sample


def seconds_a_picture(
    folder: Path, contender: Callable[..., Sampler], source: Shape | str, count: int, at_a_time: int
) -> float:
    if isinstance(source, Shape):
        sample = contender(
            random_model(source), random_chat(folder, source), random_text(PROMPT_TOKENS, source, 0)
        )
        warm_up, *pictures = (random_picture(folder, seed) for seed in range(1 + count))
    else:
        loaded = (
            random_qwen(folder)
            if source == QWEN
            else load_model(find_checkpoint(source, None, folder), "auto")
        )
        sample = contender(*loaded, PROMPT)
        cartoons = sorted((RESOURCES / "demo" / "cartoons").glob("*.png"))
        warm_up, *pictures = (Picture(file_digest(path), path) for path in cartoons[: 1 + count])
    # A GPU pays once for each new shape; a CPU's first call only reads the weights in.
    sample([warm_up] * (at_a_time if ON_GPU else 1))
    start = now()
    for first in range(0, len(pictures), at_a_time):
        sample(pictures[first : first + at_a_time])
    return (now() - start) / len(pictures)


def compare(source: Shape | str, count: int) -> None:
    measure = partial(alone, seconds_a_picture)
    print(
        f"{hardware()}\n{source}, {count} pictures, {CANDIDATES} candidates of {SAMPLING.max_tokens} tokens"
    )
    peer_seconds, size = measure(peer, source, count, 1), 1
    report("One picture at a time", peer_seconds, measure(ours, source, count, 1))
    # The peer gets larger batches for as long as they help it.
    while size < count:
        larger = min(2 * size, count)
        try:
            seconds = measure(peer, source, count, larger)
        except torch.OutOfMemoryError:
            break
        if seconds >= peer_seconds:
            break
        peer_seconds, size = seconds, larger
    report(
        f"A folder (generate at its fastest, {size} at a time)",
        peer_seconds,
        measure(ours, source, count, count),
    )


def report(title: str, peer_seconds: float, seconds: float) -> None:
    print(title)
    print(f"  generate   {peer_seconds:7.3f} s a picture")
    print(f"  wisecrack  {seconds:7.3f} s a picture   {peer_seconds / seconds:.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=16 if ON_GPU else 6)
    models = parser.add_mutually_exclusive_group()
    models.add_argument("--model", help="the hub id or folder of a model, for the demo cartoons")
    models.add_argument(
        "--qwen", dest="model", action="store_const", const=QWEN, help=f"{QWEN}, with random weights"
    )
    models.add_argument("--tiny", action="store_true", help="a tiny random model, to check that this runs")
    options = parser.parse_args()
    default = LLAVA_13B if ON_GPU else SMOLVLM
    compare(TINY if options.tiny else options.model or default, options.pictures)


if __name__ == "__main__":
    main()
