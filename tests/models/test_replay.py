from functools import partial

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from wisecrack.models import decoding, replay
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example, Request, Sampling
from wisecrack.models.local import LocalModel, answer_scores
from wisecrack.models.network import Network

PROMPTS = ("the cat is late", "the cat is in a big red boat again", "dream")
on_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


class AsInAGraph(TorchDispatchMode):
    """Stands in for a recording on a CPU: no value may be read by Python, or decide a shape."""

    def __torch_dispatch__(self, operation, _types, arguments=(), options=None):
        assert not {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & {*operation.tags}
        assert operation.overloadpacket not in (torch.ops.aten.item, torch.ops.aten.is_nonzero)
        return operation(*arguments, **options or {})

    def run(self, work):
        with self:
            return work()


@pytest.fixture(autouse=True)
def switched_on(monkeypatch):
    monkeypatch.setenv(replay.SWITCH, "1")


@pytest.fixture
def network(checkpoint):
    return Network.load(checkpoint, "float32", None)


@pytest.fixture
def requests(pictures):
    return [Request(picture, PROMPTS * (1 + n % 3), Sampling(20), n) for n, picture in enumerate(pictures)]


@pytest.mark.parametrize("steps", [1, 3, 32])
def test_replayed_steps_write_what_plain_ones_do(network, requests, monkeypatch, steps):
    model = LocalModel(network)
    monkeypatch.setattr(decoding, "can_replay", lambda _: False)
    expected = dict(model.generate(requests, {}))
    monkeypatch.setattr(decoding, "can_replay", lambda _: True)
    monkeypatch.setattr(replay, "STEPS_OF_A_GRAPH", steps)
    if network.device.type != "cuda":
        monkeypatch.setattr(replay, "recorded", lambda work: partial(AsInAGraph().run, work))

    assert dict(model.generate(requests, {})) == expected
    assert {reply.cut_off for replies in expected.values() for reply in replies} == {True, False}


@pytest.mark.parametrize(("rotation", "replayed"), [("default", True), ("dynamic", False)])
def test_a_rotation_that_adapts_to_the_length_is_not_replayed(
    tiny, tmp_path, monkeypatch, rotation, replayed
):
    network = Network.load(find_checkpoint(str(tiny["text_chat"]), None, tmp_path), "float32", None)
    network.device, network.config.rope_parameters["rope_type"] = torch.device("cuda"), rotation

    assert replay.can_replay(network) == replayed
    monkeypatch.delenv(replay.SWITCH)
    assert not replay.can_replay(network)


def test_fused_norms_give_the_same_scores(network, pictures):
    for name, weight in network.layers.named_parameters():
        if "norm" in name:
            weight.data.uniform_(0.5, 1.5)
    example = Example(pictures[0], "a joke", PROMPTS)
    plain = answer_scores(network, example)

    network.fuse_norms()

    assert any(isinstance(each, torch.nn.RMSNorm) for each in network.layers.modules())
    assert answer_scores(network, example) == pytest.approx(plain, abs=1e-4)


@on_cuda
def test_graph_after_graph_takes_no_more_memory(network, requests):
    model, reserved = LocalModel(network), []
    for _ in range(8):
        list(model.generate(requests, {}))
        reserved.append(torch.cuda.memory_reserved())

    assert reserved[-1] <= reserved[2]


@on_cuda
@pytest.mark.parametrize("done", [0, 1], ids=["at once", "midway"])
def test_running_out_of_memory_in_a_recording_halves_the_batch(network, requests, done):
    model = LocalModel(network)
    expected, faults = dict(model.generate(requests, {})), []

    def cramp(*_):
        if torch.cuda.is_current_stream_capturing() and not faults:
            faults.append(1)
            torch.empty(2**50, device="cuda")

    (network.layers[1] if done else network.model.get_input_embeddings()).register_forward_pre_hook(cramp)

    assert dict(model.generate(requests, {})) == expected
    assert faults
