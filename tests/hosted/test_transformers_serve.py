import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.backend import HostedBackend
from wisecrack.models.hosted.ledger import Ledger, spending
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Request, Sampling

pytestmark = pytest.mark.slow


@pytest.fixture
def served(tiny, tmp_path):
    """The address of a real `transformers serve` with the tiny SmolVLM."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", tiny["smolvlm"]]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    log = tmp_path / "server.log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 180
            while not is_listening(port):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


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
