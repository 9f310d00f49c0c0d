from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.errors import WisecrackError
from wisecrack.training import losses
from wisecrack.training.losses import Objective
from wisecrack.training.recipe import Recipe

PLAIN = Recipe(epochs=1, learning_rate=1, batch_size=1, warmup_share=0, lora_rank=1, lora_alpha=1, seed=0)
RECIPES = {
    "cross-entropy": PLAIN,
    "position-conditioned": replace(PLAIN, position_width=2),
    "negative sampling": replace(PLAIN, negative_sampling=5),
    "gold spared": replace(PLAIN, negative_sampling=5, spare_gold=True),
    "both": replace(PLAIN, position_width=6, negative_sampling=0.5),
}
PENALTY = {0: 0.5, 3: 0.1, 4: 1.0}
each_recipe = pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)


def by_definition(states, head, gold, positions, recipe, penalty):
    """The loss, the cross-entropy and both gradients, term by term in float64."""
    states, head = (tensor.detach().double().requires_grad_() for tensor in (states, head))
    logits = states @ head.T
    total = logits.logsumexp(dim=1)
    loss = cross_entropy = torch.nn.functional.cross_entropy(logits, gold, reduction="sum")
    for token in range(len(head)):
        log_not_token = logits[:, torch.arange(len(head)) != token].logsumexp(dim=1) - total
        if recipe.position_width:
            kernel = 2 / (1 + torch.exp(-positions.double() / recipe.position_width)) - 1
            loss = loss - (kernel * log_not_token)[gold != token].sum()
        counted = log_not_token[gold != token] if recipe.spare_gold else log_not_token
        loss = loss - recipe.negative_sampling * penalty.get(token, 0) * counted.sum()
    return loss, cross_entropy, *torch.autograd.grad(loss / 3, [states, head])


def assert_matches(states, head, gold, positions, recipe, penalty, tolerance):
    states, head = states.requires_grad_(), head.requires_grad_()
    loss, cross_entropy = Objective(head, recipe, penalty)(states, head, gold, positions)
    found = loss, cross_entropy, *torch.autograd.grad(loss / 3, [states, head])
    for ours, plain in zip(found, by_definition(states, head, gold, positions, recipe, penalty), strict=True):
        assert (ours - plain).abs().max() <= tolerance * max(plain.abs().max(), 1)


def random_case(seed, rows, vocabulary, scale, dtype):
    torch.manual_seed(seed)
    states, head = (scale * torch.randn(rows, 8)).to(dtype), torch.randn(vocabulary, 8).to(dtype)
    return states, head, torch.randint(vocabulary, (rows,)), torch.randint(1, 30, (rows,))


@each_recipe
@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(torch.float64, 1e-12), (torch.float32, 1e-5), (torch.bfloat16, 3e-2)]
)
def test_loss_and_gradients_match_float64_across_chunks(recipe, dtype, tolerance, monkeypatch):
    monkeypatch.setattr(losses, "ROWS_ON_A_CPU", 16)
    monkeypatch.setattr(losses, "LOGITS_IN_A_CPU_CACHE", 150)
    assert_matches(*random_case(0, 41, 30, 1, dtype), recipe, PENALTY, tolerance)


@given(
    seed=st.integers(0, 1000),
    rows=st.integers(1, 9),
    vocabulary=st.integers(2, 12),
    scale=st.sampled_from([0, 0.1, 1, 10, 300]),
    weights=st.lists(st.floats(0, 1), max_size=12),
    width=st.none() | st.floats(0.5, 10),
    alpha=st.floats(0, 10),
    spare_gold=st.booleans(),
)
def test_any_mix_of_terms_matches_float64(seed, rows, vocabulary, scale, weights, width, alpha, spare_gold):
    recipe = replace(PLAIN, position_width=width, negative_sampling=alpha, spare_gold=spare_gold)
    penalty = dict(enumerate(weights[:vocabulary]))
    assert_matches(*random_case(seed, rows, vocabulary, scale, torch.float64), recipe, penalty, 1e-10)


@each_recipe
@pytest.mark.parametrize("lead", [0, 7, 17, 100, 1000])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-6), (torch.bfloat16, 1e-2)])
def test_a_top_logit_far_ahead_stays_exact(recipe, lead, dtype, tolerance):
    """Every pairing of a top token with a gold token, whether penalised or not."""
    top, gold = torch.cartesian_prod(torch.arange(6), torch.arange(6)).T
    head = torch.eye(6, dtype=dtype)
    assert_matches(lead * head[top], head, gold, 1 + gold, recipe, PENALTY, tolerance)


def test_the_inputs_are_left_as_they_were():
    case = random_case(0, 5, 9, 1, torch.float32)
    states, head, gold, positions = copies = [tensor.clone() for tensor in case]

    Objective(head, RECIPES["both"], PENALTY)(states, head, gold, positions)

    assert all(map(torch.equal, case, copies))


@pytest.mark.parametrize("token", [-1, 6])
def test_a_penalty_token_of_another_tokenizer_is_refused(token):
    with pytest.raises(WisecrackError, match="not among the model's 6 tokens"):
        Objective(torch.eye(6), RECIPES["negative sampling"], {token: 1.0})
