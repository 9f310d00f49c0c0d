"""BART with a head that labels each encoder state. The weights are named as in the released checkpoints."""

import pickle
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear
from transformers import BartConfig, BartModel, BartPreTrainedModel, initialization
from transformers.models.bart.modeling_bart import BartClassificationHead
from transformers.utils import logging

from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.old_weights import from_pretrained
from wisecrack.sarcasm.cbart.examples import Label
from wisecrack.sarcasm.cbart.writer import CBART_KEY

IGNORED = -100  # a label or a target that takes no part in the loss
HEAD = "classification_head."


class Cbart(BartPreTrainedModel):
    _keys_to_ignore_on_load_missing = ("final_logits_bias",)

    def __init__(self, config: BartConfig) -> None:
        super().__init__(config)
        self.model = BartModel(config)
        self.classification_head = BartClassificationHead(
            config.d_model, config.d_model, len(Label), config.classifier_dropout
        )
        self.final_logits_bias = nn.Buffer(torch.zeros(1, config.vocab_size))
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if module is self:
            initialization.zeros_(self.final_logits_bias)

    def read(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder's states, and the logits of each token's label."""
        states = self.model.encoder(tokens, tokens != self.config.pad_token_id).last_hidden_state
        return states, self.classification_head(states)

    def fill(self, tokens: Tensor, states: Tensor, templates: Tensor, wanted: Tensor) -> Tensor:
        """Logits for the `wanted` places of the templates, row by row.

        The decoder sees masks and never its own answers, so one pass fills them all.
        """
        start = torch.full_like(templates[:, :1], self.config.eos_token_id)
        decoded = self.model.decoder(
            input_ids=torch.cat([start, templates[:, :-1]], dim=1),
            encoder_hidden_states=states,
            encoder_attention_mask=tokens != self.config.pad_token_id,
            use_cache=False,
        ).last_hidden_state
        return linear(decoded[wanted], self.model.shared.weight, self.final_logits_bias[0]).float()

    def forward(
        self, tokens: Tensor, labels: Tensor, templates: Tensor, targets: Tensor, masks: Tensor
    ) -> dict[str, Tensor]:
        states, label_logits = self.read(tokens)
        labelled, scored = labels != IGNORED, targets != IGNORED
        label_logits, labels = label_logits[labelled].float(), labels[labelled]
        losses = cross_entropy(
            self.fill(tokens, states, templates, scored), targets[scored], reduction="none"
        )
        return {
            "loss": cross_entropy(label_logits, labels) + losses.mean(),
            "mask_loss": losses[masks[scored]].mean(),
            "label_accuracy": (label_logits.argmax(dim=-1) == labels).float().mean(),
            "keep_share": (labels == Label.KEEP).float().mean(),
        }


def padded(rows: Sequence[Sequence[int]], filler: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows])


def load_cbart(checkpoint: Checkpoint, dtype: torch.dtype) -> Any:
    model, missing = _load(checkpoint, dtype)
    if missing or CBART_KEY not in checkpoint.config():
        lacking = f"the weights {min(missing)}" if missing else f"{CBART_KEY} in its config.json"
        raise WisecrackError(f"{checkpoint.name} is not a trained CBART: it lacks {lacking}")
    return model


def load_base(checkpoint: Checkpoint) -> Any:
    """A BART with a new head, or a CBART that is to be trained further."""
    model, missing = _load(checkpoint, torch.float32)
    if lacking := [name for name in missing if not name.startswith(HEAD)]:
        raise WisecrackError(f"{checkpoint.name} is not a whole BART: it lacks the weights {min(lacking)}")
    model.config.update({CBART_KEY: 0})  # 0 stands for labels as classes
    return model


def _load(checkpoint: Checkpoint, dtype: torch.dtype) -> tuple[Any, set[str]]:
    """The model, and the names of the weights that its files lack."""
    if (kind := checkpoint.config().get("model_type")) != "bart":
        raise WisecrackError(f"CBART is built on BART, and {checkpoint.name} is a {kind} model")
    logging.disable_progress_bar()
    logging.set_verbosity_error()  # the callers judge what is missing
    with checkpoint.reading():
        try:
            model, report = from_pretrained(
                Cbart,
                checkpoint.folder(),
                dtype=dtype,
                weights_only=True,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
            )
        except pickle.UnpicklingError:  # torch's own message advises to load them unsafely
            raise WisecrackError(
                f"the weights of {checkpoint.name} are damaged, or hold more than tensors"
            ) from None
    return model, {*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}
