"""Turns pictures and prompts into the pixels and tokens that a vision-language model expects."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from torch import Tensor
from transformers import AutoProcessor

from wisecrack.errors import WisecrackError
from wisecrack.models.chat import RECENT_TEXTS, Chat
from wisecrack.models.interface import Example, Picture, Request

# For models that take any size. Qwen would spend 12,000 tokens on a phone's photo, and refuses a sliver.
SHORTEST_SIDE, LONGEST_SIDE = 32, 768


class PictureChat(Chat):
    def __init__(self, folder: Path, end_tokens: list[int]) -> None:
        self.processor = AutoProcessor.from_pretrained(folder)
        if not getattr(self.processor, "chat_template", None):
            raise WisecrackError(
                f"the model in {folder} has no chat template; use one tuned for instructions"
            )
        super().__init__(self.processor.tokenizer, end_tokens)
        self.text = lru_cache(RECENT_TEXTS)(self._text)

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
            return _framed(picture.as_page(LONGEST_SIDE), SHORTEST_SIDE)
        image = picture.as_page(2 * self._side)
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

    @cached_property
    def image_token_id(self) -> int:
        return int(self.tokenizer.convert_tokens_to_ids(str(self.processor.image_token)))

    def _text(self, prompt: str, *, with_picture: bool, opening: str = "") -> str:
        content = [{"type": "image"}] * with_picture + [{"type": "text", "text": self._plain(prompt)}]
        turn = [{"role": "user", "content": content}]
        # Reasoning would use up the reply's tokens, and the bias would fall on it.
        switch = {"enable_thinking": False} if "enable_thinking" in str(self.processor.chat_template) else {}
        text = self.processor.apply_chat_template(turn, add_generation_prompt=True, **switch)
        return self._continued(text, opening)

    def _has_start(self, text: str) -> bool:
        return bool(self.tokenizer.bos_token) and text.startswith(self.tokenizer.bos_token)

    def _encode(self, text: str) -> list[int]:
        """With a picture still a single token."""
        return list(self.tokenizer.encode(text, add_special_tokens=not self._has_start(text)))

    def _rendered(self, question: Request | Example, prompt: str) -> str:
        return self.text(prompt, with_picture=question.picture is not None, opening=question.opening)

    def _target(self, example: Example, answer: str) -> list[int]:
        return self._closed(self._rendered(example, example.prompt), answer)

    def _prompt_tokens(self, question: Request | Example, prompt: str) -> list[int]:
        tokens = self.encode(self._rendered(question, prompt))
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


def _framed(image: Image.Image, least_side: int) -> Image.Image:
    across, down = (max(least_side - side, 0) for side in image.size)
    margins = across // 2, down // 2, across - across // 2, down - down // 2
    return ImageOps.expand(image, margins, fill=(127, 127, 127))
