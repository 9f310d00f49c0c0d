"""Time LoRA steps with negative sampling against plain cross-entropy in transformers and peft.

A GPU gets LLaVA-1.5-13B's shapes, and Liger's kernels as a second peer if they are installed. A CPU
gets a smaller model. The weights are random. Each example has one answer, so no prompt is shared, and
every trainer reads, tokenises and encodes each example in the timed step.
"""

import argparse
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
import transformers as tf
from peft import LoraConfig, get_peft_model
from workbench import (
    DEVICE,
    LLAVA_13B,
    ON_GPU,
    PICTURE_TOKENS,
    PROMPT_TOKENS,
    SIDE,
    SMALL,
    TINY,
    Shape,
    alone,
    hardware,
    now,
    random_chat,
    random_model,
    random_picture,
    random_text,
)

from wisecrack.models.hardware import best_dtype
from wisecrack.models.interface import Example
from wisecrack.models.network import Network
from wisecrack.training.adapters import LANGUAGE_PROJECTIONS
from wisecrack.training.recipe import Recipe
from wisecrack.training.trainer import Trainer

ANSWER_TOKENS = 400
BATCH, WARM_STEPS, TIMED_STEPS = (24, 2, 4) if ON_GPU else (4, 1, 3)
# A long run, stopped early, so that the trainer makes the choices that it makes for one.
RECIPE = Recipe(1000, 2e-5, BATCH, 0.03, lora_rank=16, lora_alpha=32, seed=0, negative_sampling=5)
PENALTY = dict.fromkeys(range(100, 400), 0.3)


class Stopwatch(tf.TrainerCallback):
    def __init__(self) -> None:
        self.ends: list[float] = []

    def on_step_end(self, _args: Any, _state: Any, control: tf.TrainerControl, **_: Any) -> None:
        self.ends.append(now())
        control.should_training_stop = len(self.ends) == WARM_STEPS + TIMED_STEPS


def rate(step_ends: list[float]) -> float:
    return BATCH * TIMED_STEPS / (step_ends[-1] - step_ends[WARM_STEPS - 1])


def samples_per_second(trainer: tf.Trainer) -> float:
    trainer.remove_callback(tf.PrinterCallback)
    trainer.add_callback(stopwatch := Stopwatch())
    trainer.train()
    return rate(stopwatch.ends)


def random_examples(folder: Path, shape: Shape) -> list[Example]:
    def example(seed: int) -> Example:
        prompt, answer = (random_text(tokens, shape, seed) for tokens in (PROMPT_TOKENS, ANSWER_TOKENS - 1))
        return Example(random_picture(folder, seed), prompt, (answer,))

    return [example(seed) for seed in range(BATCH * (WARM_STEPS + TIMED_STEPS))]


def ours(folder: Path, shape: Shape) -> float:
    network = Network(random_model(shape), random_chat(folder, shape))
    examples, ends = random_examples(folder, shape), []
    trainer = Trainer(network, examples, [], RECIPE, PENALTY)
    for start in range(0, len(examples), BATCH):
        trainer.step(examples[start : start + BATCH])
        ends.append(now())
    return rate(ends)


def peer(folder: Path, shape: Shape, liger: bool, micro_batch: int) -> float:
    chat, examples = random_chat(folder, shape), random_examples(folder, shape)

    def collate(batch: list[Example]) -> dict[str, torch.Tensor]:
        texts = [f"<image> {example.prompt} {example.answers[0]} </s>" for example in batch]
        images = [example.picture.load(SIDE) for example in batch]
        inputs = chat.processor(text=texts, images=images, return_tensors="pt")
        labels = inputs.input_ids.clone()
        labels[:, :-ANSWER_TOKENS] = -100
        return {**inputs, "labels": labels}

    lora = LoraConfig(r=RECIPE.lora_rank, lora_alpha=RECIPE.lora_alpha, target_modules=LANGUAGE_PROJECTIONS)
    arguments = tf.TrainingArguments(
        str(folder),
        per_device_train_batch_size=micro_batch,
        gradient_accumulation_steps=BATCH // micro_batch,
        learning_rate=RECIPE.learning_rate,
        bf16=best_dtype(DEVICE) == torch.bfloat16,
        use_cpu=not ON_GPU,
        use_liger_kernel=liger,
        remove_unused_columns=False,
        save_strategy="no",
        disable_tqdm=True,
        report_to="none",
    )
    arguments._n_gpu = int(ON_GPU)
    return samples_per_second(
        tf.Trainer(get_peft_model(random_model(shape), lora), arguments, collate, examples)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="a tiny model, to check that this runs")
    shape = TINY if parser.parse_args().tiny else LLAVA_13B if ON_GPU else SMALL
    print(f"{hardware()}\n{shape}, batch {BATCH}")
    print(f"{PICTURE_TOKENS} picture + {PROMPT_TOKENS} prompt + {ANSWER_TOKENS} answer tokens")
    speed = alone(ours, shape)
    print(f"  {'wisecrack':36} {speed:6.2f} samples/s")
    for liger in (False, True) if ON_GPU and find_spec("liger_kernel") else (False,):
        for micro_batch in (1, 2, 4) if ON_GPU else (1,):
            name = f"{'Liger' if liger else 'transformers and peft'}, {micro_batch} at a time"
            try:
                peer_speed = alone(peer, shape, liger, micro_batch)
            except torch.OutOfMemoryError:
                print(f"  {name:36} out of memory")
                break
            print(f"  {name:36} {peer_speed:6.2f} samples/s   wisecrack is {speed / peer_speed:.2f}x")


if __name__ == "__main__":
    main()
