"""What the model benchmarks share: the device, and a LLaVA with random weights and its inputs."""

import multiprocessing
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import torch
import transformers as tf
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers

from wisecrack.data.store import file_digest
from wisecrack.models.hardware import best_dtype
from wisecrack.models.interface import Picture
from wisecrack.models.picture_chat import PictureChat

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")
SPECIALS = ("<unk>", "</s>", "<image>")
END_TOKEN = SPECIALS.index("</s>")
SIDE, PATCH = 336, 14
PICTURE_TOKENS, PROMPT_TOKENS = (SIDE // PATCH) ** 2, 224
DIMENSIONS = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")


@dataclass(frozen=True)
class Shape:
    text: tuple[int, int, int, int]  # DIMENSIONS
    vision: tuple[int, int, int, int]
    vocabulary: int = 32_064


LLAVA_13B = Shape((5120, 13824, 40, 40), (1024, 4096, 24, 16))
SMALL = Shape((1024, 2752, 4, 8), (256, 1024, 2, 4))
TINY = Shape((16, 32, 1, 1), (16, 32, 2, 1), vocabulary=512)
SMALL_QWEN = {
    "text_config": dict(zip(DIMENSIONS, (1024, 3584, 24, 8), strict=True))
    | {"num_key_value_heads": 2, "linear_num_value_heads": 16},
    "vision_config": {"depth": 12, "hidden_size": 768, "intermediate_size": 3072, "num_heads": 12},
}


def hardware() -> str:
    device = torch.cuda.get_device_name() if ON_GPU else f"CPU, {torch.get_num_threads()} threads"
    return f"{device}, {best_dtype(DEVICE)}, torch {torch.__version__}, transformers {tf.__version__}"


def now() -> float:
    """Seconds, once the GPU has done all that it was given."""
    if ON_GPU:
        torch.cuda.synchronize()
    return perf_counter()


def alone[T](contender: Callable[..., T], *arguments: Any) -> T:
    """Run in a new process and folder: each needs all the memory, and Liger patches transformers for good."""
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawn) as pool:
        return pool.submit(contender, Path(folder), *arguments).result()


def random_model(shape: Shape) -> Any:
    text, vision = (dict(zip(DIMENSIONS, part, strict=True)) for part in (shape.text, shape.vision))
    config = tf.LlavaConfig(
        text_config=text | {"model_type": "llama", "vocab_size": shape.vocabulary, "eos_token_id": END_TOKEN},
        vision_config=vision | {"model_type": "clip_vision_model", "image_size": SIDE, "patch_size": PATCH},
        image_token_index=SPECIALS.index("<image>"),
    )
    with DEVICE:
        return tf.AutoModelForImageTextToText.from_config(config, dtype=best_dtype(DEVICE))


def random_chat(folder: Path, shape: Shape) -> PictureChat:
    """One token for each word of `random_text`, and none for the template."""
    words = [*SPECIALS, *(f"w{token}" for token in range(len(SPECIALS), shape.vocabulary))]
    tokenizer = Tokenizer(models.WordLevel({word: token for token, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens(list(SPECIALS))
    tf.LlavaProcessor(
        tf.CLIPImageProcessor(size={"shortest_edge": SIDE}, crop_size={"height": SIDE, "width": SIDE}),
        tf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>", pad_token="<unk>"),
        patch_size=PATCH,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template="<image> {{ messages[0].content[1].text }}",
    ).save_pretrained(folder)
    return PictureChat(folder, [END_TOKEN])


def random_qwen(folder: Path) -> tuple[Any, PictureChat]:
    """transformers' default shapes for Qwen3.5 are those of the 9B model. It needs tests/ on PYTHONPATH."""
    from tiny_models import make_qwen

    tiny = tf.AutoConfig.from_pretrained(make_qwen(folder))
    marks = {name: value for name, value in vars(tiny).items() if name.endswith("_token_id")}
    config = tf.Qwen3_5Config(**marks, **({} if ON_GPU else SMALL_QWEN))
    config.vision_config.out_hidden_size = config.text_config.hidden_size
    chat = PictureChat(folder, [])
    chat.processor.image_processor.patch_size = config.vision_config.patch_size
    with DEVICE:
        return tf.AutoModelForImageTextToText.from_config(config, dtype=best_dtype(DEVICE)), chat


def random_text(tokens: int, shape: Shape, seed: int) -> str:
    drawn = np.random.default_rng([seed, tokens]).integers(len(SPECIALS), shape.vocabulary, tokens)
    return " ".join(f"w{token}" for token in drawn)


def random_picture(folder: Path, seed: int) -> Picture:
    path = folder / f"{seed}.jpg"
    Image.fromarray(np.random.default_rng(seed).integers(256, size=(SIDE, SIDE, 3), dtype=np.uint8)).save(
        path
    )
    return Picture(file_digest(path), path)
