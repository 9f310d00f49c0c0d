from types import SimpleNamespace

import pytest
import torch

from wisecrack.models import hardware
from wisecrack.models.packed_linear import pack_linear_layers


@pytest.mark.parametrize("capability", ["DEFAULT", "SVE256", "VSX"])
def test_a_cpu_that_is_not_x86_gets_float32_and_ordinary_layers(monkeypatch, capability):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    model = torch.nn.Sequential(torch.nn.Linear(2, 2))

    pack_linear_layers(model)

    assert type(model[0]) is torch.nn.Linear
    assert hardware.best_dtype(torch.device("cpu")) == torch.float32


def test_memory_that_torch_keeps_on_a_gpu_counts_as_free(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (10, 80))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: 70)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda device: 26)

    assert hardware.free_bytes(torch.device("cuda")) == 54


@pytest.mark.parametrize(("available", "free"), [(4, 4), (12, 9)])
def test_mps_gets_no_more_than_its_share_of_the_memory(monkeypatch, available, free):
    monkeypatch.setattr(hardware.psutil, "virtual_memory", lambda: SimpleNamespace(available=available))
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 11)
    monkeypatch.setattr(torch.mps, "current_allocated_memory", lambda: 2)

    assert hardware.free_bytes(torch.device("mps")) == free
