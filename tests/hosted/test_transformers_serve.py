import sys
from pathlib import Path

import pytest

from real_servers import free_port, serving
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.backend import HostedBackend
from wisecrack.models.hosted.ledger import Ledger, spending
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Request, Sampling

pytestmark = pytest.mark.slow


@pytest.fixture
def served(tiny, tmp_path):
    """The address of a real `transformers serve` with the tiny SmolVLM."""
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", tiny["smolvlm"]]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with serving(command, f"http://127.0.0.1:{port}/health", tmp_path / "server.log"):
        yield f"http://127.0.0.1:{port}/v1"


def test_a_real_server_sees_the_picture_samples_and_honours_the_bias(served, tiny, pictures, cache):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(tiny["smolvlm"])
    [dog], [cat] = tokenizer.encode(" dog"), tokenizer.encode(" cat")
    server = Server(kind="transformers", url=served, concurrency=1, patience=5)

    def texts(step, picture, bias, canary=(dog, " dog")):
        backend = HostedBackend(str(tiny["smolvlm"]), server, Ledger(cache, 0), cache, step, canary)
        [(_, replies)] = backend.generate([Request(picture, ("Joke.",) * 6, Sampling(12), seed=1)], bias)
        return [reply.text for reply in replies]

    plain = texts("seen", pictures[0], {})
    assert len(set(plain)) > 1
    texts("blind", None, {})
    tokens = {row["step"]: row["input_tokens"] for row in spending(cache)}
    assert tokens["seen"] > tokens["blind"] > 0

    used = set(tokenizer.encode("".join(plain)))
    biased = texts("biased", pictures[0], dict.fromkeys(used, -100))
    assert "".join(biased).split()
    assert not set("".join(biased).split()) & set("".join(plain).split())
    with pytest.raises(WisecrackError, match="tokenizer is not this model's"):
        texts("mistaken", pictures[1], {cat: -5}, canary=(cat, " dog"))
