from types import SimpleNamespace

import pytest
import torch

from wisecrack.models import hardware, pretrained
from wisecrack.models.checkpoints import Checkpoint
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


@pytest.mark.skipif(torch.accelerator.is_available(), reason="torch can use this machine's GPU")
@pytest.mark.parametrize(("gpus", "warnings"), [("0", 1), ("", 0)])
def test_a_gpu_that_torch_cannot_use_is_pointed_out_once(monkeypatch, caplog, gpus, warnings):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", gpus)
    hardware._warn_of_an_idle_gpu.cache_clear()

    assert hardware.best_device() == hardware.best_device() == torch.device("cpu")
    assert caplog.text.count("update the driver") == warnings


@pytest.mark.parametrize(
    ("free", "precision", "dtype"),
    [(10_000, "auto", torch.float32), (2000, "auto", torch.float16), (2000, "float32", torch.float32)],
)
def test_a_gpu_without_bfloat16_takes_float16_if_float32_would_not_fit(
    monkeypatch, tmp_path, free, precision, dtype
):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: False)
    monkeypatch.setattr(pretrained, "free_bytes", lambda device: free)
    (tmp_path / "model.safetensors").write_bytes(bytes(1000))

    checkpoint = Checkpoint("model", "1", str(tmp_path))
    assert pretrained._dtype_that_fits(checkpoint, torch.device("cuda"), precision) == dtype
