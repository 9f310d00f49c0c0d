import subprocess
import sys

import pytest
from pydantic import ValidationError

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.estimate import estimate
from wisecrack.models.hosted.server import Server
from wisecrack.validation import first_fault

PRICE = {"input": 2, "output": 8}
LOCAL = "http://localhost:8000/v1"


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]", "192.168.1.4", "node7", "box.local"])
def test_a_private_server_is_free_unless_it_has_a_price(host):
    assert not Server(url=f"http://{host}:8000/v1").is_paid
    assert Server(url=f"http://{host}:8000/v1", price=PRICE).is_paid


def test_a_self_hosting_kind_is_free_anywhere():
    assert not Server(kind="vllm", url="https://gpu.example.org/v1").is_paid


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "needs price"),
        ({"url": "https://llm.example.org/v1"}, "needs price"),
        ({"url": "https://localhost.example.org/v1"}, "needs price"),
        ({"kind": "vllm", "url": "https://api.openai.com/v1"}, "another provider's address"),
        ({"kind": "olama"}, "did you mean ollama?"),
        ({"kind": "anthropic", "url": LOCAL}, "needs price"),
        ({"url": "localhost:8000"}, "url must look like"),
        ({"url": "http://localhost:port/v1"}, "Port"),
        ({"url": "http://me:secret@localhost/v1"}, "no credentials"),
        ({"url": "http://localhost/v1?key=secret"}, "no credentials"),
        ({"url": LOCAL, "key_variable": "sk-secret"}, "name of an environment variable"),
        ({"url": LOCAL, "api_key": "secret"}, "api_key is not a setting"),
        ({"url": LOCAL, "kind": "ollama", "batch": True}, "no Batch API"),
        ({"url": LOCAL, "extra_body": {"n": 9}}, "cannot set n"),
        ({"price": {"input": float("nan"), "output": 1}}, "price.input"),
    ],
)
def test_bad_settings_are_named_and_never_quote_a_key(settings, words):
    with pytest.raises(ValidationError) as caught:
        Server(**settings)
    assert words in first_fault(caught.value)
    assert "secret" not in first_fault(caught.value) + str(caught.value)


def test_identity_holds_only_what_changes_replies():
    plain = Server(url=LOCAL).identity
    assert Server(url=LOCAL + "/", price=PRICE, concurrency=2, timeout=1, batch=True).identity == plain
    for change in ({"longest_side": 64}, {"extra_body": {"a": 1}}, {"reasoning_effort": "low"}):
        assert Server(url=LOCAL, **change).identity != plain


def test_openais_key_is_for_openai_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mine\n")
    assert Server(price=PRICE).read_key() == "sk-mine"
    assert Server(url="https://api.openai.com.example.org/v1", price=PRICE).read_key() is None
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(WisecrackError, match="set the environment variable OPENAI_API_KEY"):
        Server(price=PRICE).read_key()


def test_estimate_follows_the_prices_and_halves_in_a_batch():
    size = {"requests": 10, "prompt_characters": 400, "max_tokens": 100, "with_picture": True}
    usage = estimate(Server(price=PRICE, reasoning_tokens=50), **size)
    assert usage.output_tokens == 1500
    assert usage.input_tokens > 10 * (400 + 1.2 * 32 * 32)
    assert usage.cost == pytest.approx((2 * usage.input_tokens + 8 * 1500) / 1e6)
    assert estimate(Server(price=PRICE, reasoning_tokens=50, batch=True), **size).cost == usage.cost / 2
    assert estimate(Server(url=LOCAL), **size).cost == 0


def test_planning_a_run_loads_nothing_heavy():
    code = (
        "import sys, wisecrack.models.hosted.estimate; print({'openai', 'torch', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
