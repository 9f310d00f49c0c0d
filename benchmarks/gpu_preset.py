"""Run the shapes of the `gpu` preset's models, with random weights, on a card that has only 24 GB free.

PYTHONPATH=workflow_scripts:tests python benchmarks/gpu_preset.py
"""

import argparse
from pathlib import Path

import torch
from PIL import Image
from workbench import (
    DEVICE,
    PROMPT_TOKENS,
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
from wisecrack.models.interface import Example, Picture, Request, Sampling
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network
from wisecrack.models.padded import PaddedModel
from wisecrack.training.recipe import Recipe
from wisecrack.training.trainer import Trainer

# What a card that is sold as 24 GB has left beside its driver and a desktop.
FREE_BYTES = 22.5 * 2**30
LLAVA_7B = Shape((4096, 11008, 32, 32), (1024, 4096, 24, 16))
PICTURES, ANSWERS, TOKENS = 16, 20, 200


def ballast() -> torch.Tensor:
    return torch.empty(
        max(int(torch.cuda.mem_get_info()[0] - FREE_BYTES), 0), dtype=torch.uint8, device=DEVICE
    )


def report(what: str, start: float, taken: torch.Tensor) -> float:
    seconds, peak = now() - start, (torch.cuda.max_memory_allocated() - taken.nbytes) / 2**30
    faults = torch.cuda.memory_stats()["num_ooms"]
    print(f"  {what:52} {seconds:6.1f} s  {peak:5.1f} GiB  out of memory {faults} times", flush=True)
    return seconds


def teacher(folder: Path) -> float:
    taken = ballast()
    backend, requests = PaddedModel(*random_qwen(folder)), []
    for seed in range(PICTURES):
        Image.open(random_picture(folder, seed).path).resize((768, 768)).save(path := folder / f"{seed}.png")
        requests.append(Request(Picture(file_digest(path), path), ("a cat " * 150,), Sampling(TOKENS), seed))
    start = now()
    list(backend.generate(requests, {}))
    return report(f"Qwen3.5-9B: {TOKENS} tokens for each of {PICTURES} pictures", start, taken)


def student_and_its_inputs(folder: Path) -> tuple[Network, str, list[Picture]]:
    network = Network(random_model(LLAVA_7B), random_chat(folder, LLAVA_7B))
    pictures = [random_picture(folder, seed) for seed in range(PICTURES)]
    return network, random_text(PROMPT_TOKENS, LLAVA_7B, 0), pictures


def student_sampling(folder: Path) -> float:
    taken = ballast()
    network, prompt, pictures = student_and_its_inputs(folder)
    requests = [Request(picture, (prompt,) * ANSWERS, Sampling(28), 0) for picture in pictures]
    start = now()
    list(LocalModel(network).generate(requests, {}))
    return report(f"LLaVA-7B: {ANSWERS} replies for each of {PICTURES} pictures", start, taken)


def student_training(folder: Path) -> float:
    taken = ballast()
    network, prompt, pictures = student_and_its_inputs(folder)
    answers = tuple(random_text(24, LLAVA_7B, seed) for seed in range(ANSWERS))
    examples = [Example(picture, prompt, answers) for picture in pictures]
    recipe = Recipe(1, 2e-4, 2, 0, lora_rank=16, lora_alpha=32, seed=0, negative_sampling=5)
    start = now()
    trainer = Trainer(network, examples, [], recipe, {100: 0.3})
    for first in range(0, PICTURES, recipe.batch_size):
        trainer.step(examples[first : first + recipe.batch_size])
    return report(f"LLaVA-7B: a LoRA epoch on {PICTURES} pictures", start, taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    if DEVICE.type != "cuda":
        parser.error("this needs a GPU")
    print(hardware())
    for work in (student_sampling, student_training, teacher):
        alone(work)


if __name__ == "__main__":
    main()
