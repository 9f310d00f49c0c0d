"""Turns pictures and prompts into the pixels and tokens that one model expects."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from transformers import AutoProcessor

from wisecrack.errors import WisecrackError
from wisecrack.models.interface import Example, Picture, Request
from wisecrack.models.trees import Tree


class Chat:
    def __init__(self, folder: Path, end_tokens: list[int]) -> None:
        self.processor = AutoProcessor.from_pretrained(folder)
        self.tokenizer = self.processor.tokenizer
        self.end_tokens = end_tokens
        self._image_token = str(self.processor.image_token)
        self.image_token_id: int = self.tokenizer.convert_tokens_to_ids(self._image_token)
        added = self.tokenizer.added_tokens_decoder.values()
        controls = {self._image_token, *(token.content for token in added if token.special)}
        self._controls = re.compile("|".join(map(re.escape, controls)))

        images = self.processor.image_processor
        self._crops = bool(getattr(images, "do_center_crop", False))
        self._side: int = images.crop_size["height"] if self._crops else images.max_image_size["longest_edge"]
        if not self._crops:
            # One tile: the default of 17 takes 17 times as long.
            images.do_image_splitting, images.size = False, images.max_image_size

    def square(self, picture: Picture) -> Image.Image:
        """The whole picture at the model's size. A processor that crops would lose a cartoon's edges."""
        image = picture.load(2 * self._side)
        if self._crops:
            image = ImageOps.expand(image, _margins(*image.size), fill=(127, 127, 127))
        return image.resize((self._side, self._side), Image.Resampling.LANCZOS)

    def pixels(self, picture: Picture) -> dict[str, Any]:
        return dict(self.processor.image_processor(images=[self.square(picture)], return_tensors="pt"))

    def text(self, prompt: str, *, with_picture: bool, opening: str = "") -> str:
        content = [{"type": "image"}] * with_picture + [{"type": "text", "text": self._plain(prompt)}]
        turn = [{"role": "user", "content": content}]
        return _continue(self.processor.apply_chat_template(turn, add_generation_prompt=True), opening)

    def request_tree(self, request: Request) -> Tree:
        with_picture = request.picture is not None
        tokens = {
            prompt: self._encode(self.text(prompt, with_picture=with_picture, opening=request.opening))
            for prompt in set(request.prompts)
        }
        return Tree.of(request.picture, [tokens[prompt] for prompt in request.prompts])

    def example_tree(self, example: Example) -> tuple[Tree, list[list[int]]]:
        """A tree in which each token of a branch predicts one target, and those targets."""
        text = self.text(example.prompt, with_picture=example.picture is not None, opening=example.opening)
        prompt = self._encode(text)
        targets = []
        for answer in example.answers:
            whole = self._encode(_continue(text, self._plain(answer.strip())))
            if whole[: len(prompt)] != prompt:
                raise WisecrackError(f"the tokenizer joins the end of the prompt to the answer {answer!r}")
            # Chat templates differ on whether an answer gets an ending, and without one it never stops.
            targets.append([*whole[len(prompt) :], self.end_tokens[0]])
        return Tree(example.picture, prompt[:-1], [[prompt[-1], *target[:-1]] for target in targets]), targets

    def decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    def _plain(self, text: str) -> str:
        """Break up control tokens, so that "<image>" in a caption stays text."""
        return self._controls.sub(lambda control: f"{control[0][0]} {control[0][1:]}", text)

    def _encode(self, text: str) -> list[int]:
        has_start = bool(self.tokenizer.bos_token) and text.startswith(self.tokenizer.bos_token)
        text = text.replace(self._image_token, self._picture_span)
        return list(self.tokenizer.encode(text, add_special_tokens=not has_start))

    @cached_property
    def _picture_span(self) -> str:
        """What the processor writes in place of a picture. All are squares, so it never varies."""
        blank = Image.new("RGB", (self._side, self._side))
        tokens = self.processor(text=self._image_token, images=[blank], add_special_tokens=False)["input_ids"]
        return str(self.tokenizer.decode(tokens[0]))


def _continue(text: str, words: str) -> str:
    return text + words if not words or text[-1].isspace() else f"{text} {words}"


def _margins(width: int, height: int) -> tuple[int, int, int, int]:
    across, down = max(height - width, 0), max(width - height, 0)
    return across // 2, down // 2, across - across // 2, down - down // 2
