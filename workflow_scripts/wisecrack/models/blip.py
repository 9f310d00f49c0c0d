"""BLIP's captioner. It has no chat: it ignores a prompt, looks at the picture and continues the opening."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hardware import upload
from wisecrack.models.interface import Example, Picture, Precision
from wisecrack.models.loading import load_weights
from wisecrack.models.prefetch import Prefetcher
from wisecrack.models.pretrained import load_preprocessor
from wisecrack.models.trees import Tree


class Blip:
    """Offers what training and scoring use of a `Network`."""

    sees_pictures = True

    def __init__(self, checkpoint: Checkpoint, precision: Precision) -> None:
        self.model: Any = load_weights(checkpoint, precision)
        self.device: torch.device = self.model.device
        self.dtype: torch.dtype = self.model.dtype
        self.config = self.model.config.text_config
        self.layers: nn.ModuleList = self.model.text_decoder.bert.encoder.layer
        # The config's eos_token_id is not the token that BLIP ends a caption with.
        self.end_token: int = self.config.sep_token_id
        vision = self.model.config.vision_config
        self.patches: int = (vision.image_size // vision.patch_size) ** 2
        self._side: int = vision.image_size
        self._name = checkpoint.name
        self._processor = load_preprocessor(checkpoint, "AutoProcessor")
        self._pixels = Prefetcher(self._read)

    def start(self, opening: str) -> list[int]:
        """BLIP's own first token, where its tokenizer would put [CLS], and then the opening."""
        return [self.config.bos_token_id, *self._encode(opening)]

    def decode(self, tokens: list[int]) -> str:
        text = self._processor.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=True)
        return str(text).removeprefix("##")  # the mark of a token that continues a word

    def example_tree(self, example: Example) -> tuple[Tree, list[list[int]]]:
        *trunk, last = self.start(example.opening)
        targets = [[*self._encode(answer), self.end_token] for answer in example.answers]
        return Tree(example.picture, trunk, [[last, *target[:-1]] for target in targets]), targets

    def expect(self, pictures: Iterable[Picture | None]) -> None:
        self._pixels.expect(pictures)

    @torch.no_grad()
    def features(self, pictures: Sequence[Picture | None]) -> Tensor:
        """What the decoder attends to, for each row. A picture is encoded once for all its rows."""
        if None in pictures:
            raise WisecrackError(f"{self._name} only captions pictures; use a chat model for text alone")
        distinct = list(dict.fromkeys(filter(None, pictures)))
        pixels = upload(torch.cat([self._pixels.take(picture) for picture in distinct]), self.device)
        states: Tensor = self.model.vision_model(pixel_values=pixels.to(self.dtype)).last_hidden_state
        return states[[distinct.index(picture) for picture in filter(None, pictures)]]

    def branch_states(self, trees: Sequence[Tree]) -> Tensor:
        """As `Network.branch_states`, with a last coordinate of 1 that meets the bias in `head`."""
        rows = [(tree, branch) for tree in trees for branch in tree.branches]
        # No token sees the padding after it, so there is no mask.
        tokens = pad_sequence([torch.tensor(tree.trunk + branch) for tree, branch in rows], batch_first=True)
        decoder = self.model.text_decoder
        padded = decoder.bert(
            upload(tokens, self.device),
            encoder_hidden_states=self.features([tree.picture for tree, _ in rows]),
            is_decoder=True,
            use_cache=False,
        ).last_hidden_state
        states = [
            row[len(tree.trunk) :][: len(branch)] for row, (tree, branch) in zip(padded, rows, strict=True)
        ]
        return pad(decoder.cls.predictions.transform(torch.cat(states)), (0, 1), value=1)

    @property
    def head(self) -> Tensor:
        layer = self.model.text_decoder.get_output_embeddings()
        return torch.cat([layer.weight, layer.bias[:, None]], dim=1)

    def logits(self, states: Tensor) -> Tensor:
        return (states @ self.head.T).float()

    def _encode(self, text: str) -> list[int]:
        """A "[SEP]" in a caption stays text."""
        return list(
            self._processor.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    def _read(self, picture: Picture) -> Tensor:
        image = picture.as_page(2 * self._side)
        pixels: Tensor = self._processor.image_processor(images=[image], return_tensors="pt")["pixel_values"]
        return pixels
