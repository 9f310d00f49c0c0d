"""Time LoRA steps with negative sampling against plain cross-entropy in transformers and peft.

A GPU gets LLaVA-1.5-13B's shapes, and Liger's kernels as a second peer if they are installed. A CPU
gets a smaller model. The weights are random. Each example has one answer, so no prompt is shared, and
every trainer reads, tokenises and encodes each example in the timed step.
"""

import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers as tf
from peft import LoraConfig, get_peft_model
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers

from wisecrack.data.store import file_digest
from wisecrack.models.chat import Chat
from wisecrack.models.hardware import best_dtype
from wisecrack.models.interface import Example, Picture
from wisecrack.models.network import Network
from wisecrack.training.adapters import LANGUAGE_PROJECTIONS
from wisecrack.training.recipe import Recipe
from wisecrack.training.trainer import TreeTrainer

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")
SHAPE = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
TEXT = dict(zip(SHAPE, (5120, 13824, 40, 40) if ON_GPU else (1024, 2752, 4, 8), strict=True))
VISION = dict(zip(SHAPE, (1024, 4096, 24, 16) if ON_GPU else (256, 1024, 2, 4), strict=True))
VOCABULARY, PROMPT_TOKENS, ANSWER_TOKENS = 32_064, 224, 400
SPECIALS = ("<unk>", "</s>", "<image>")
BATCH, WARM_STEPS, TIMED_STEPS = (24, 2, 4) if ON_GPU else (4, 1, 3)
# A long run, stopped early, so that the trainer makes the choices that it makes for one.
RECIPE = Recipe(1000, 2e-5, BATCH, 0.03, lora_rank=16, lora_alpha=32, seed=0, negative_sampling=5)
PENALTY = dict.fromkeys(range(100, 400), 0.3)


class Stopwatch(tf.TrainerCallback):
    def __init__(self) -> None:
        self.ends: list[float] = []

    def on_step_end(self, _args: Any, _state: Any, control: tf.TrainerControl, **_: Any) -> None:
        if ON_GPU:
            torch.cuda.synchronize()
        self.ends.append(time.perf_counter())
        control.should_training_stop = len(self.ends) == WARM_STEPS + TIMED_STEPS


def samples_per_second(trainer: tf.Trainer) -> float:
    trainer.remove_callback(tf.PrinterCallback)
    trainer.add_callback(stopwatch := Stopwatch())
    trainer.train()
    return BATCH * TIMED_STEPS / (stopwatch.ends[-1] - stopwatch.ends[WARM_STEPS - 1])


def random_model() -> Any:
    config = tf.LlavaConfig(
        text_config=TEXT | {"model_type": "llama", "vocab_size": VOCABULARY},
        vision_config=VISION | {"model_type": "clip_vision_model", "image_size": 336, "patch_size": 14},
        image_token_index=SPECIALS.index("<image>"),
    )
    with DEVICE:
        return tf.AutoModelForImageTextToText.from_config(config, dtype=best_dtype(DEVICE))


def random_work(folder: Path) -> tuple[Chat, list[Example]]:
    words = [f"w{token}" for token in range(len(SPECIALS), VOCABULARY)]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate([*SPECIALS, *words])}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens(list(SPECIALS))
    tf.LlavaProcessor(
        tf.CLIPImageProcessor(size={"shortest_edge": 336}, crop_size={"height": 336, "width": 336}),
        tf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>"),
        patch_size=14,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template="<image> {{ messages[0].content[1].text }}",
    ).save_pretrained(folder)

    random, examples = np.random.default_rng(0), []
    for index in range(BATCH * (WARM_STEPS + TIMED_STEPS)):
        path = folder / f"{index}.jpg"
        Image.fromarray(random.integers(256, size=(336, 336, 3), dtype=np.uint8)).save(path)
        prompt, answer = (" ".join(random.choice(words, n)) for n in (PROMPT_TOKENS, ANSWER_TOKENS - 1))
        examples.append(Example(Picture(file_digest(path), path), prompt, (answer,)))
    return Chat(folder, [SPECIALS.index("</s>")]), examples


def ours(folder: Path) -> float:
    chat, examples = random_work(folder)
    network = Network(random_model(), chat)
    return samples_per_second(TreeTrainer(network, examples, [], RECIPE, PENALTY, folder))


def peer(folder: Path, liger: bool, micro_batch: int) -> float:
    chat, examples = random_work(folder)

    def collate(batch: list[Example]) -> dict[str, torch.Tensor]:
        texts = [f"<image> {example.prompt} {example.answers[0]} </s>" for example in batch]
        images = [example.picture.load(336) for example in batch]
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
    return samples_per_second(tf.Trainer(get_peft_model(random_model(), lora), arguments, collate, examples))


def alone(contender: Callable[..., float], *arguments: Any) -> float:
    """Run in a new process: each needs all the memory, and Liger patches transformers for good."""
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawn) as pool:
        return pool.submit(contender, Path(folder), *arguments).result()


def main() -> None:
    print(torch.cuda.get_device_name() if ON_GPU else f"CPU, {torch.get_num_threads()} threads")
    print(f"{TEXT}, 576 picture + {PROMPT_TOKENS} prompt + {ANSWER_TOKENS} answer tokens, batch {BATCH}")
    speed = alone(ours)
    print(f"  {'wisecrack':36} {speed:6.2f} samples/s")
    for liger in (False, True) if ON_GPU and find_spec("liger_kernel") else (False,):
        for micro_batch in (1, 2, 4) if ON_GPU else (1,):
            name = f"{'Liger' if liger else 'transformers and peft'}, {micro_batch} at a time"
            try:
                peer_speed = alone(peer, liger, micro_batch)
            except torch.OutOfMemoryError:
                print(f"  {name:36} out of memory")
                break
            print(f"  {name:36} {peer_speed:6.2f} samples/s   wisecrack is {speed / peer_speed:.2f}x")


if __name__ == "__main__":
    main()
