"""Turns pictures and prompts into the pixels and tokens that one model expects."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from torch import Tensor
from transformers import AutoProcessor

from wisecrack.errors import WisecrackError
from wisecrack.models.interface import Example, Picture, Request
from wisecrack.models.trees import Tree

# For models that take any size. Qwen would spend 12,000 tokens on a phone's photo, and refuses a sliver.
SHORTEST_SIDE, LONGEST_SIDE = 32, 768
RECENT_TEXTS = 64


class Chat:
    def __init__(self, folder: Path, end_tokens: list[int]) -> None:
        self.processor = AutoProcessor.from_pretrained(folder)
        if not getattr(self.processor, "chat_template", None):
            raise WisecrackError(
                f"the model in {folder} has no chat template; use one tuned for instructions"
            )
        self.tokenizer = self.processor.tokenizer
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        # Some models name the end of a document, and leave the end of a turn to their tokenizer.
        self.end_tokens: list[int] = list(dict.fromkeys([*end_tokens, self.tokenizer.eos_token_id]))
        # Not every control token is marked special: Qwen's <think> is not.
        added = self.tokenizer.added_tokens_decoder.values()
        controls = [token.content for token in added if token.special or token.content.startswith("<")]
        self._controls = re.compile("|".join(map(re.escape, controls)))
        # Hundreds of thousands of training captions share one prompt.
        self.text = lru_cache(RECENT_TEXTS)(self._text)
        self.encode = lru_cache(RECENT_TEXTS)(self._encode)

        images = self.processor.image_processor
        self._crops = bool(getattr(images, "do_center_crop", False))
        self._side: int | None = images.crop_size["height"] if self._crops else None
        if hasattr(images, "do_image_splitting") and hasattr(images, "max_image_size"):
            # One tile: SmolVLM's default of 17 takes 17 times as long.
            images.do_image_splitting, images.size = False, images.max_image_size
            self._side = images.size["longest_edge"]

    def image(self, picture: Picture) -> Image.Image:
        """The whole picture at the model's size. A processor that crops would lose a cartoon's edges."""
        if self._side is None:
            return _framed(picture.load(LONGEST_SIDE), SHORTEST_SIDE)
        image = picture.load(2 * self._side)
        if self._crops:
            image = _framed(image, max(image.size))
        return image.resize((self._side, self._side), Image.Resampling.LANCZOS)

    def pixels(self, picture: Picture) -> Tensor:
        inputs = self.processor.image_processor(images=[self.image(picture)], return_tensors="pt")
        pixels: Tensor = inputs["pixel_values"]
        return pixels

    def inputs(self, texts: Sequence[str], images: Sequence[Image.Image | None]) -> Any:
        """A batch for transformers, padded on the left. Either every text has a picture, or none."""
        return self.processor(
            text=texts,
            images=[[image] for image in images if image] or None,
            add_special_tokens=not self._has_start(texts[0]),
            padding=True,
            padding_side="left",
            return_tensors="pt",
        )

    def answered(self, prompt: str, answer: str) -> tuple[str, list[int]]:
        """A prompt's `text` continued by an answer, and the tokens that this adds."""
        whole = _continue(prompt, self._plain(answer.strip()))
        before, after = self.encode(prompt), self._encode(whole)
        if after[: len(before)] != before:
            raise WisecrackError(f"the tokenizer joins the end of the prompt to the answer {answer!r}")
        return whole, after[len(before) :]

    def request_tree(self, request: Request) -> Tree:
        with_picture = request.picture is not None
        texts = (
            self.text(prompt, with_picture=with_picture, opening=request.opening)
            for prompt in request.prompts
        )
        return Tree.of(request.picture, [self._tokens(text) for text in texts])

    def example_tree(self, example: Example) -> tuple[Tree, list[list[int]]]:
        """A tree in which each token of a branch predicts one target, and those targets."""
        text = self.text(example.prompt, with_picture=example.picture is not None, opening=example.opening)
        prompt = self._tokens(text)
        # Chat templates differ on whether an answer gets an ending, and without one it never stops.
        targets = [[*self.answered(text, answer)[1], self.end_tokens[0]] for answer in example.answers]
        return Tree(example.picture, prompt[:-1], [[prompt[-1], *target[:-1]] for target in targets]), targets

    def decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    def reply_ends(self, stop: Sequence[str]) -> Callable[[int], bool]:
        """Tells whether a token is a reply's last."""
        return cache(lambda token: token in self.end_tokens or any(s in self.decode([token]) for s in stop))

    @cached_property
    def image_token_id(self) -> int:
        return int(self.tokenizer.convert_tokens_to_ids(str(self.processor.image_token)))

    def _text(self, prompt: str, *, with_picture: bool, opening: str = "") -> str:
        content = [{"type": "image"}] * with_picture + [{"type": "text", "text": self._plain(prompt)}]
        turn = [{"role": "user", "content": content}]
        # Reasoning would use up the reply's tokens, and the bias would fall on it.
        switch = {"enable_thinking": False} if "enable_thinking" in str(self.processor.chat_template) else {}
        text = self.processor.apply_chat_template(turn, add_generation_prompt=True, **switch)
        return _continue(text, self._plain(opening))

    def _plain(self, text: str) -> str:
        """Break up control tokens, so that "<image>" in a caption stays text."""
        return self._controls.sub(lambda control: f"{control[0][0]} {control[0][1:]}", text)

    def _has_start(self, text: str) -> bool:
        return bool(self.tokenizer.bos_token) and text.startswith(self.tokenizer.bos_token)

    def _encode(self, text: str) -> list[int]:
        """With a picture still a single token."""
        return list(self.tokenizer.encode(text, add_special_tokens=not self._has_start(text)))

    def _tokens(self, text: str) -> list[int]:
        tokens = self.encode(text)
        if self.image_token_id not in tokens:
            return tokens
        place = tokens.index(self.image_token_id)
        return [*tokens[:place], *self._picture_tokens, *tokens[place + 1 :]]

    @cached_property
    def _picture_tokens(self) -> list[int]:
        """What the processor writes in place of a picture. On trees all are squares, so it never varies."""
        blank = Image.new("RGB", (SHORTEST_SIDE, SHORTEST_SIDE))
        inputs = self.processor(
            text=str(self.processor.image_token), images=[blank], add_special_tokens=False
        )
        return list(inputs["input_ids"][0])


def _continue(text: str, words: str) -> str:
    return text + words if not words or text[-1].isspace() else f"{text} {words}"


def _framed(image: Image.Image, least_side: int) -> Image.Image:
    across, down = (max(least_side - side, 0) for side in image.size)
    margins = across // 2, down // 2, across - across // 2, down - down // 2
    return ImageOps.expand(image, margins, fill=(127, 127, 127))
