import pytest
import torch
from peft import LoraConfig, get_peft_model

from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Request, Sampling
from wisecrack.models.loading import load_model
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network
from wisecrack.models.padded import PaddedModel


def on_trees(model, chat, adapter):
    return LocalModel(Network(model, chat), adapter)


def projection(model):
    return model.get_decoder().layers[0].mlp.down_proj


@pytest.mark.parametrize("precision", ["bfloat16", "float32"])
@pytest.mark.parametrize("make_backend", [on_trees, PaddedModel])
@torch.no_grad()
def test_an_update_finer_than_bfloat16_weights_survives(tiny, tmp_path, make_backend, precision):
    checkpoint = find_checkpoint(str(tiny["smolvlm"]), None, tmp_path)
    trained, _ = load_model(checkpoint, "float32")
    weight = projection(trained).weight
    # The layer maps this input to zero, so the update is all that comes out.
    probe = torch.linalg.svd(weight.bfloat16().float()).Vh[-1:]
    step = weight.std() / 1000
    adapted = get_peft_model(trained, LoraConfig(r=1, lora_alpha=1, target_modules=["down_proj"]))
    projection(trained).lora_A["default"].weight.copy_(probe)
    projection(trained).lora_B["default"].weight.fill_(step)
    adapted.save_pretrained(tmp_path / "adapter")
    model, chat = load_model(checkpoint, precision)
    probe = probe.to(model.device, model.dtype)
    before = projection(model)(probe)

    backend = make_backend(model, chat, tmp_path / "adapter")

    assert (projection(model)(probe) - before).mean().item() == pytest.approx(step.item(), rel=0.05)
    [(_, [reply])] = backend.generate([Request(None, ("a joke",), Sampling(4, temperature=0), 0)], {})
    assert reply.text
    assert type(getattr(projection(model), "base_layer", projection(model))) is type(model.lm_head)
