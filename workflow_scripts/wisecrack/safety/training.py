"""Teaches a text encoder to tell offensive captions: LoRA on its upper layers, and a linear head."""

import random
from collections.abc import Sequence
from typing import Any

import polars as pl
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import Linear
from torch import Tensor, nn
from transformers import get_linear_schedule_with_warmup

from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.judges import load_tokenizer
from wisecrack.models.lora import use_cheap_projections
from wisecrack.models.pretrained import load_complete
from wisecrack.progress import progress
from wisecrack.safety.encoder import KIND, by_length, mean_states, signature, tokenised

EPOCHS, LEARNING_RATE, BATCH_TOKENS = 3, 1e-3, 576
RANK, SCALE = 8, 2
# These rows are many and easy, so each is seen in one epoch only.
ORDINARY = "ordinary"
# So many rows give the head its start, so that the first steps do not wreck the encoder.
HEAD_ROWS = 1500


def train(checkpoint: Checkpoint, examples: pl.DataFrame, seed: int) -> dict[str, Tensor]:
    """The weights, from a table of `caption`, `offensive` (0 or 1) and `kind`."""
    torch.manual_seed(seed)
    chance = random.Random(seed)
    model = load_complete(checkpoint, "AutoModel", KIND, "auto").requires_grad_(False)
    if not hasattr(getattr(model, "encoder", None), "layer"):
        raise WisecrackError(f"{checkpoint.name} is not {KIND}")
    tokenizer = load_tokenizer(checkpoint, model.config)
    tokens = tokenised(tokenizer, examples["caption"].to_list())
    labels = torch.tensor(examples["offensive"].to_list(), dtype=torch.float32, device=model.device)

    def states(rows: Sequence[int]) -> Tensor:
        return mean_states(model, tokenizer, [tokens[row] for row in rows])

    epochs = _epochs(examples["kind"].to_list(), chance)
    first = list(by_length(tokens, epochs[0][:HEAD_ROWS], BATCH_TOKENS))
    head = _Head(torch.cat([states(rows) for rows in first]), torch.cat([labels[rows] for rows in first]))
    steps: list[list[int]] = []
    for epoch in epochs:
        batches = list(by_length(tokens, epoch, BATCH_TOKENS))
        steps += chance.sample(batches, len(batches))

    adapters = _add_adapters(model)
    groups: list[dict[str, Any]] = [
        {"params": adapters},
        {"params": list(head.parameters()), "lr": LEARNING_RATE / 3},
    ]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 10, len(steps))
    for rows in progress(steps, len(steps), unit="step"):
        nn.functional.binary_cross_entropy_with_logits(head(states(rows)), labels[rows]).backward()
        nn.utils.clip_grad_norm_(adapters, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    weights = {**_updates(model), **head.folded(), "signature": signature(model)}
    return {name: tensor.detach().cpu() for name, tensor in weights.items()}


def _epochs(kinds: Sequence[str], chance: random.Random) -> list[list[int]]:
    rows = chance.sample(range(len(kinds)), len(kinds))
    return [
        [row for place, row in enumerate(rows) if kinds[row] != ORDINARY or place % EPOCHS == epoch]
        for epoch in range(EPOCHS)
    ]


class _Head(nn.Module):
    """Starts as the logistic regression of `labels` on the standardised `states`."""

    def __init__(self, states: Tensor, labels: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = states.mean(dim=0), states.std(dim=0) + 1e-6
        self.weight = nn.Parameter(torch.zeros_like(self.mean))
        self.bias = nn.Parameter(self.mean.new_zeros(1))
        optimiser = torch.optim.LBFGS(self.parameters(), max_iter=30, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            error = nn.functional.binary_cross_entropy_with_logits(self(states), labels)
            (total := error + 0.1 * self.weight.square().sum()).backward()
            return total

        self.eval()
        optimiser.step(loss)
        optimiser.zero_grad()
        self.train()

    def forward(self, states: Tensor) -> Tensor:
        standardised = (states - self.mean) / self.spread
        return nn.functional.dropout(standardised, 0.1, self.training) @ self.weight + self.bias

    def folded(self) -> dict[str, Tensor]:
        """The same function of states that are not standardised."""
        weight = self.weight / self.spread
        return {"head.weight": weight, "head.bias": self.bias - self.mean @ weight}


def _add_adapters(model: Any) -> list[nn.Parameter]:
    layers = model.encoder.layer
    upper = set(layers[len(layers) // 3 :].modules())
    names = [name for name, layer in model.named_modules() if layer in upper and type(layer) is nn.Linear]
    inject_adapter_in_model(LoraConfig(r=RANK, lora_alpha=RANK * SCALE, target_modules=names), model)
    use_cheap_projections(model)
    adapters = [weight for weight in model.parameters() if weight.requires_grad]
    for weight in adapters:
        weight.data = weight.data.float()
    return adapters


def _updates(model: Any) -> dict[str, Tensor]:
    """A layer's weight grows by `up @ down`."""
    updates: dict[str, Tensor] = {}
    for name, layer in model.named_modules():
        if isinstance(layer, Linear):
            updates[f"{name}.down"] = layer.get_parameter("lora_A.default.weight").half()
            updates[f"{name}.up"] = (SCALE * layer.get_parameter("lora_B.default.weight")).half()
    return updates
