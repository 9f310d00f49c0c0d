import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from wisecrack.models.attention import attention


@pytest.mark.parametrize(("rows", "slots"), [(4, 50), (200, 200), (700, 700)])
@pytest.mark.parametrize("masked", [False, True])
def test_bfloat16_values_and_gradients_match_float64(rows, slots, masked):
    torch.manual_seed(0)
    parts = [torch.randn(2, 3, length, 16).bfloat16().requires_grad_() for length in (rows, slots, slots)]
    exact = [part.detach().double().requires_grad_() for part in parts]
    mask = torch.full((2, 1, rows, slots), -torch.inf).triu(1) if masked else torch.zeros(2, 1, rows, slots)

    ours = attention(*parts, mask.bfloat16() if masked else None, 0.25)
    plain = scaled_dot_product_attention(*exact, mask.double(), scale=0.25)
    for output in (ours, plain):
        output.square().sum().backward()

    for got, wanted in [(ours, plain), *((a.grad, b.grad) for a, b in zip(parts, exact, strict=True))]:
        assert (got - wanted).norm() < 0.02 * wanted.norm()
