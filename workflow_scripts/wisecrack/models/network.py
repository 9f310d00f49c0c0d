"""A language or vision-language model from transformers, run on token trees."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from wisecrack.models.attention import PICTURE_ATTENTION
from wisecrack.models.chat import Chat
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.features import FeatureStore
from wisecrack.models.hardware import avoid_cudnn_attention, upload
from wisecrack.models.interface import Example, Picture, Precision
from wisecrack.models.loading import load_model
from wisecrack.models.picture_chat import PictureChat
from wisecrack.models.prefetch import Prefetcher
from wisecrack.models.trees import TREE_ATTENTION, Layout, Sequences, Tree, lay_out

TEXT_TYPES = ("llama", "mistral", "qwen2", "qwen3", "smollm3")


def runs_on_trees(config: Any) -> bool:
    """These have a decoder with plain causal attention, and a picture is a fixed number of its tokens."""
    if config.model_type in TEXT_TYPES:
        return not getattr(config, "sliding_window", None)
    return config.model_type in ("idefics3", "llava", "smolvlm") and config.text_config.model_type == "llama"


class Network:
    def __init__(self, model: Any, chat: Chat, features: FeatureStore | None = None) -> None:
        self.sees_pictures = isinstance(chat, PictureChat)
        by_part = {"text_config": TREE_ATTENTION, "vision_config": PICTURE_ATTENTION}
        model.set_attn_implementation(by_part if self.sees_pictures else TREE_ATTENTION)
        avoid_cudnn_attention()
        self.model = model
        self.chat = chat
        self.device: torch.device = model.device
        self.config = model.config.get_text_config()
        self.layers: nn.ModuleList = model.get_decoder().layers
        self.dtype = next(self.layers.parameters()).dtype
        self._features = features
        self._pixels = Prefetcher(chat.pixels) if isinstance(chat, PictureChat) else None

    @classmethod
    def load(
        cls, checkpoint: Checkpoint, precision: Precision, cache: Path | None, depth: int | None = None
    ) -> "Network":
        """The features in `cache` are the checkpoint's own, so give none if the projector will change."""
        model, chat = load_model(checkpoint, precision, cache, depth)
        # A GPU encodes a picture faster than a disk reads its features.
        features = FeatureStore(checkpoint, cache) if cache and model.device.type == "cpu" else None
        return cls(model, chat, features)

    @property
    def head(self) -> Tensor:
        layer = self.model.get_output_embeddings()
        if layer.weight.dtype != self.dtype:  # in eight bits it is still mapped, and only training needs it
            layer.weight = nn.Parameter(layer.weight.detach().to(self.dtype), requires_grad=False)
        weight: Tensor = layer.weight
        return weight

    @property
    def projector(self) -> nn.Module:
        name = "multi_modal_projector" if self.model.config.model_type == "llava" else "connector"
        projector: nn.Module = self.model.base_model.get_submodule(name)
        return projector

    def fuse_norms(self) -> None:
        """One kernel for each, in place of eight."""
        for name, norm in list(self.layers.named_modules()):
            if hasattr(norm, "variance_epsilon"):
                fused = nn.RMSNorm(norm.weight.shape, norm.variance_epsilon, device="meta")
                fused.weight = norm.weight
                self.layers.set_submodule(name, fused)

    def example_tree(self, example: Example) -> tuple[Tree, list[list[int]]]:
        return self.chat.example_tree(example)

    def expect(self, pictures: Iterable[Picture | None]) -> None:
        """Start on the pictures that come next, unless features are stored: then most are never opened."""
        if self._pixels and not self._features:
            self._pixels.expect(pictures)

    def picture_features(self, picture: Picture) -> Tensor:
        """The embeddings that stand for a picture. While they are frozen, steps share them."""
        assert self._pixels, "a text-only model's chat refuses pictures"
        if self._features and (stored := self._features.read(picture, self.dtype)) is not None:
            return stored
        pixels = upload(self._pixels.take(picture), self.device).to(self.dtype)
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self._features):
            features: Tensor = self.model.get_image_features(pixel_values=pixels).pooler_output[0]
        if self._features:
            self._features.write(picture, features)
        return features

    def embed(self, tokens: Sequence[int] | np.ndarray | Tensor, picture: Picture | None = None) -> Tensor:
        ids = upload(tokens, self.device)
        embeddings: Tensor = self.model.get_input_embeddings()(ids)
        if picture is None:
            return embeddings
        is_picture = (ids == cast(PictureChat, self.chat).image_token_id)[:, None]
        return embeddings.masked_scatter(is_picture, self.picture_features(picture))

    def run(self, embeddings: Tensor, positions: np.ndarray | Tensor, layout: Layout | Sequences) -> Tensor:
        """The last hidden state of each token."""
        output = self.model.get_decoder()(
            inputs_embeds=embeddings[None],
            position_ids=upload(positions, self.device)[None],
            use_cache=False,
            layout=layout,
        )
        states: Tensor = output.last_hidden_state[0]
        return states

    def branch_states(self, trees: Sequence[Tree]) -> Tensor:
        """The last hidden state of every token outside a trunk, tree by tree and branch by branch."""
        states = self.run(
            torch.cat([self.embed(tree.tokens, tree.picture) for tree in trees]),
            np.concatenate([tree.positions for tree in trees]),
            lay_out(trees, self.device),
        )
        owners = np.concatenate([tree.owners for tree in trees])
        return states[upload(np.flatnonzero(owners >= 0), self.device)]

    def logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self.model.get_output_embeddings()(states)
        return logits.float()
