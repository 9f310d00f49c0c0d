"""A real llama.cpp and a real Ollama, each with a tiny text-only model. .ci/run installs both."""

import os
import shutil
import subprocess

import pytest

from loopback_server import WORDS
from real_servers import free_port, serving
from tiny_gguf import make_gguf, token_of
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.backend import HostedBackend
from wisecrack.models.hosted.ledger import Ledger, spending
from wisecrack.models.interface import Request, Sampling
from wisecrack.prompting.replies import list_items
from wisecrack.workflow.layers import load_settings

pytestmark = pytest.mark.slow

JOKES = Request(None, ("Joke.",) * 4, Sampling(12), seed=1)


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


@pytest.fixture(scope="module")
def llama_cpp(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("llama"), free_port()
    command = [program("llama-server"), "-m", make_gguf(folder / "tiny.gguf"), "--threads", "1", "--offline"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with serving(command, f"http://127.0.0.1:{port}/health", folder / "log"):
        yield "llama.cpp:tiny", f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    folder, host = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    own = {"HOME": str(folder), "OLLAMA_MODELS": str(folder), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    (folder / "Modelfile").write_text(f"FROM {make_gguf(folder / 'tiny.gguf')}\nPARAMETER num_thread 1\n")
    with serving([program("ollama"), "serve"], f"http://{host}", folder / "log", own):
        subprocess.run(["ollama", "create", "tiny:1m"], cwd=folder, env=os.environ | own, check=True)
        yield "ollama:tiny:1m", f"http://{host}/v1"


@pytest.fixture(params=["llama_cpp", "ollama"])
def served(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def texts(cache):
    def texts(word, url, request, bias=None):
        impatient = {word: {"server": {"timeout": 60, "patience": 0.1}}}
        model = load_settings({"model": word, "url": url, "models": impatient}).model("writer")
        canary = token_of("dog"), " dog"
        backend = HostedBackend(model.source, model.server, Ledger(cache, 0), cache, "step", canary)
        [(_, replies)] = backend.generate([request], bias or {})
        return [reply.text for reply in replies]

    return texts


def test_it_samples_and_keeps_to_a_lists_schema(served, texts, cache):
    jokes = texts(*served, JOKES)
    [listed] = texts(*served, Request(None, ("Think of 3.",), Sampling(600), seed=1, items=3))

    assert len(set(jokes)) > 2
    assert set(" ".join(jokes).replace('"', "").split()) <= set(WORDS.split())
    assert len(list_items(listed)) == 3
    assert [row["requests"] for row in spending(cache)] == [5]


def test_a_picture_for_a_model_that_cannot_see_stops_the_step(served, texts, pictures):
    with pytest.raises(WisecrackError, match="cannot see pictures"):
        texts(*served, Request(pictures[0], ("Joke.",), Sampling(12), seed=1))


def test_llama_cpp_honours_a_bias(llama_cpp, texts):
    bias = {token_of(word): -100 for word in WORDS.split() if word != "cat"}
    assert set(" ".join(texts(*llama_cpp, JOKES, bias)).replace('"', "").split()) == {"cat"}


def test_ollamas_faults_of_the_set_up(ollama, texts):
    word, url = ollama
    with pytest.raises(WisecrackError, match="ignores logit_bias"):
        texts(word, url, JOKES, {token_of("cat"): -5})
    with pytest.raises(WisecrackError, match=r"not found.*run `ollama pull other:9b`"):
        texts("ollama:other:9b", url, JOKES)
    with pytest.raises(WisecrackError, match=f"404 page not found.*may have to be {url}"):
        texts(word, url.removesuffix("/v1"), JOKES)
