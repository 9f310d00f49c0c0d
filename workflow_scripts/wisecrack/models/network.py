"""A vision-language model from transformers, run on token trees."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForImageTextToText

from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.chat import Chat
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hardware import best_device, best_dtype
from wisecrack.models.interface import Picture, Precision
from wisecrack.models.trees import TREE_ATTENTION, Forest, Layout, Tree

# Each puts a fixed number of picture tokens into a decoder with plain causal attention.
ARCHITECTURES = ("idefics3", "llava", "smolvlm")


class Network:
    def __init__(self, model: Any, chat: Chat, features: Store | None = None, identity: str = "") -> None:
        model.set_attn_implementation({"text_config": TREE_ATTENTION})
        self.model = model
        self.chat = chat
        self.device: torch.device = model.device
        self.dtype: torch.dtype = model.dtype
        self.config = model.config.text_config
        self._features = features
        self._identity = identity

    @classmethod
    def load(cls, checkpoint: Checkpoint, precision: Precision, cache: Path) -> "Network":
        folder = checkpoint.folder()
        architecture = AutoConfig.from_pretrained(folder).model_type
        if architecture not in ARCHITECTURES:
            known = ", ".join(ARCHITECTURES)
            raise WisecrackError(f"{checkpoint.name} is a {architecture} model; wisecrack runs {known}")
        device = best_device()
        model = AutoModelForImageTextToText.from_pretrained(
            folder, dtype=best_dtype(device, precision), device_map=device
        )
        chat = Chat(folder, np.atleast_1d(model.generation_config.eos_token_id).tolist())
        # A GPU encodes a picture faster than a disk reads its features.
        features = Store(cache, "features") if device.type == "cpu" else None
        return cls(model, chat, features, checkpoint.revision)

    def picture_features(self, picture: Picture) -> Tensor:
        """The embeddings that stand for a picture. The vision tower is frozen, so steps share them."""
        key = [self._identity, str(self.dtype), picture.sha256]
        if self._features and (stored := self._features.read_array(key)) is not None:
            return torch.from_numpy(stored).view(self.dtype)
        pixels = self.chat.pixels(picture)["pixel_values"].to(self.device, self.dtype)
        with torch.no_grad():
            features: Tensor = self.model.get_image_features(pixel_values=pixels).pooler_output[0]
        if self._features:
            self._features.write_array(key, features.contiguous().view(torch.uint8).numpy())
        return features

    def embed(self, tokens: Sequence[int] | np.ndarray, picture: Picture | None = None) -> Tensor:
        ids = torch.as_tensor(tokens, device=self.device)
        embeddings: Tensor = self.model.get_input_embeddings()(ids)
        if picture is None:
            return embeddings
        is_picture = (ids == self.chat.image_token_id)[:, None]
        return embeddings.masked_scatter(is_picture, self.picture_features(picture))

    def run(self, embeddings: Tensor, positions: np.ndarray, layout: Layout) -> Tensor:
        """The last hidden state of each token."""
        output = self.model.get_decoder()(
            inputs_embeds=embeddings[None],
            position_ids=torch.as_tensor(positions, device=self.device)[None],
            use_cache=False,
            layout=layout,
        )
        states: Tensor = output.last_hidden_state[0]
        return states

    def branch_states(self, trees: Sequence[Tree]) -> Tensor:
        """The last hidden state of every token outside a trunk, tree by tree and branch by branch."""
        sizes = [len(tree.tokens) for tree in trees]
        owners = np.concatenate([tree.owners for tree in trees])
        forest = Forest(len(trees), max(sizes), self.device, remember=False)
        states = self.run(
            torch.cat([self.embed(tree.tokens, tree.picture) for tree in trees]),
            np.concatenate([tree.positions for tree in trees]),
            forest.grow(np.repeat(np.arange(len(trees)), sizes), owners),
        )
        return states[torch.as_tensor(np.flatnonzero(owners >= 0), device=self.device)]

    def logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self.model.get_output_embeddings()(states)
        return logits.float()
