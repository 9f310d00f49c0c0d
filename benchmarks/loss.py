"""Time the negative-sampling loss, forward and backward, against Equation 1 on full logits."""

import argparse
from collections.abc import Callable
from statistics import median

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from workbench import DEVICE, ON_GPU, TINY, hardware, now

from wisecrack.models.hardware import best_dtype
from wisecrack.training.losses import Objective
from wisecrack.training.recipe import Recipe

SEQUENCES, TOKENS, ANSWER_TOKENS = 4, 1200, 400
VOCABULARIES = (32_064, 152_064)
PENALTY_TOKENS, ALPHA = 300, 5
HIDDEN, RUNS = (5120, 20) if ON_GPU else (960, 2)  # LLaVA-1.5-13B's width, or SmolVLM-500M's


def backward(loss: Tensor) -> Tensor:
    loss.backward()
    return loss.detach()


def measure(loss: Callable[[], Tensor], states: Tensor) -> tuple[float, int, Tensor, Tensor]:
    """Median seconds after a warm-up, the GPU's peak bytes above the inputs, the loss and its gradient."""
    times, peak = [], 0
    for _ in range(1 + RUNS):
        states.grad = None
        if ON_GPU:
            torch.cuda.reset_peak_memory_stats()
            inputs = torch.cuda.memory_allocated()
        start = now()
        value = loss()
        times.append(now() - start)
        if ON_GPU:
            peak = torch.cuda.max_memory_allocated() - inputs
    return median(times[1:]), peak, value, states.grad.float()


def compare(vocabulary: int) -> None:
    torch.manual_seed(0)
    dtype = best_dtype(DEVICE)
    states = torch.randn(SEQUENCES, TOKENS, HIDDEN, dtype=dtype, requires_grad=True)
    head = torch.randn(vocabulary, HIDDEN, dtype=dtype) * 2 / HIDDEN**0.5
    labels = torch.randint(vocabulary, (SEQUENCES, TOKENS))
    labels[:, :-ANSWER_TOKENS] = -100
    tokens, weights = torch.randperm(vocabulary)[:PENALTY_TOKENS], torch.rand(PENALTY_TOKENS)
    positions = torch.arange(1, ANSWER_TOKENS + 1).repeat(SEQUENCES)
    recipe = Recipe(1, 0, 1, 0, 1, 1, 0, negative_sampling=ALPHA)
    objective = Objective(head, recipe, dict(zip(tokens.tolist(), weights.tolist(), strict=True)))

    def on_full_logits(rows: slice) -> Tensor:
        logits = (states[rows] @ head.T).float()
        likelihood = cross_entropy(logits.flatten(0, 1), labels[rows].flatten(), reduction="sum")
        terms = torch.log1p(-logits.softmax(dim=-1)[..., tokens]) @ weights
        return (likelihood - ALPHA * (terms * (labels[rows] >= 0)).sum()) / len(positions)

    def peer() -> Tensor:
        step = SEQUENCES if ON_GPU else 1  # all at once would not fit a laptop's memory
        return sum(backward(on_full_logits(slice(row, row + step))) for row in range(0, SEQUENCES, step))

    def ours() -> Tensor:
        answers, gold = states[:, -ANSWER_TOKENS:].flatten(0, 1), labels[:, -ANSWER_TOKENS:].flatten()
        return backward(objective(answers, head, gold, positions)[0] / len(positions))

    peer_seconds, peer_bytes, peer_loss, peer_gradient = measure(peer, states)
    seconds, peak_bytes, loss, gradient = measure(ours, states)
    torch.testing.assert_close(loss, peer_loss, rtol=1e-3, atol=0)
    torch.testing.assert_close(gradient, peer_gradient, rtol=0, atol=0.02 * peer_gradient.abs().max().item())
    print(f"vocabulary {vocabulary:,}, hidden size {HIDDEN}, {dtype}: same loss and gradient")
    print(f"  full logits  {1000 * peer_seconds:9.1f} ms")
    print(f"  wisecrack    {1000 * seconds:9.1f} ms   {peer_seconds / seconds:.1f}x")
    if ON_GPU:
        memory = f"{peak_bytes / 2**30:.2f} GiB against {peer_bytes / 2**30:.2f}"
        print(f"  memory       {memory}   {peer_bytes / peak_bytes:.1f}x less")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="a tiny vocabulary, to check that this runs")
    vocabularies = (TINY.vocabulary,) if parser.parse_args().tiny else VOCABULARIES
    print(hardware())
    torch.set_default_device(DEVICE)
    for vocabulary in vocabularies:
        compare(vocabulary)


if __name__ == "__main__":
    main()
