"""Each provider's dialect, against a stand-in that refuses what the provider does."""

import socket

import pytest

from strict_providers import REFUSALS
from wisecrack.data.store import digest
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.backend import HostedBackend
from wisecrack.models.hosted.calls import CallBuilder
from wisecrack.models.hosted.ledger import Ledger, spending
from wisecrack.models.hosted.providers import PROVIDERS
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Request, Sampling
from wisecrack.models.names import KEY_FOR_URL, entry_for
from wisecrack.prompting.replies import list_items

PRICE = {"input": 1, "output": 5}
COMPANIES = ["openai", "anthropic", "gemini", "openrouter"]
KEY = "sk-live-0123456789wxyz"
LIST = Request(None, ("Think of 4 stories.",), Sampling(200), seed=1, items=4)


@pytest.fixture
def ask_named(loopback, cache, pictures):
    """A list, and a greedy reply about a picture, from PROVIDER:NAME."""

    def ask(word, url=None):
        loopback.provider = word.partition(":")[0]
        entry = entry_for(word, url or loopback.url)
        server = Server(**entry["server"] | {"price": PRICE, "concurrency": 1, "patience": 3})
        requests = [LIST, Request(pictures[0], ("Joke.",), Sampling(200, temperature=0), seed=1)]
        backend = HostedBackend(entry["source"], server, Ledger(cache, 5), cache, "step", None)
        return [reply for _, [reply] in sorted(backend.generate(requests, {}))]

    return ask


@pytest.mark.parametrize("model", ["usual", "thinker", "plain"])
@pytest.mark.parametrize("provider", REFUSALS)
def test_every_kind_of_model_answers_and_all_its_tokens_are_charged(
    ask_named, loopback, cache, provider, model
):
    listed, joke = ask_named(f"{provider}:{model}")

    assert len(list_items(listed.text)) == 4
    assert joke.text.endswith(".")
    usages = [call.usage for call in loopback.calls if call.usage]
    [spent] = spending(cache)
    assert spent["input_tokens"] + spent["output_tokens"] == sum(
        usage.get("total_tokens", usage["prompt_tokens"] + usage["completion_tokens"]) for usage in usages
    )
    if model != "thinker":
        assert spent["output_tokens"] < 100


def test_what_a_model_insists_on_is_learnt_once(connect, loopback):
    loopback.provider = "anthropic"
    backend = connect(kind="anthropic", price=PRICE)
    for seed in range(3):
        list(backend.generate([Request(None, ("Joke.",), Sampling(20, temperature=0), seed)], {}))
    assert [bool(call.fault) for call in loopback.calls] == [True, False, False, False]


def test_an_effort_that_the_user_chose_is_not_given_up(ask, loopback):
    loopback.provider = "openai"
    with pytest.raises(WisecrackError, match="'temperature'"):
        ask([Request(None, ("Joke.",), Sampling(20, temperature=0), 1)], reasoning_effort="high")


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("ollama:missing:9b", "'missing:9b' not found.*run `ollama pull missing:9b`"),
        ("lmstudio:missing", "no such model.*No models loaded.*lms ls"),
        *((f"{name}:missing", "no such model .HTTP 40.*check its name") for name in [*COMPANIES, "vllm"]),
        ("llama.cpp:blind", "cannot see pictures.*image input.*with --mmproj"),
        *(
            (f"{name}:blind", "cannot see pictures .(HTTP|Ollama).*--writer")
            for name in ("openai", "openrouter", "ollama", "lmstudio", "vllm")
        ),
    ],
)
def test_a_model_that_is_missing_or_blind_stops_at_once_with_what_to_do(ask_named, loopback, word, words):
    with pytest.raises(WisecrackError, match=words):
        ask_named(word)
    assert not any(call.attempt for call in loopback.calls)


@pytest.mark.parametrize("provider", REFUSALS)
def test_a_url_without_v1_is_pointed_out(ask_named, loopback, provider):
    with pytest.raises(WisecrackError, match=f"HTTP (200|404): .*may have to be {loopback.url}$"):
        ask_named(f"{provider}:usual", loopback.url.removesuffix("/v1"))
    assert len(loopback.headers) <= 3


@pytest.mark.parametrize("provider", COMPANIES)
def test_a_bad_key_is_told_in_the_servers_words_but_for_its_own(ask_named, loopback, monkeypatch, provider):
    loopback.key = "another"
    monkeypatch.setenv(KEY_FOR_URL, KEY)
    with pytest.raises(
        WisecrackError, match=f"refused the key .*API key.*the key in {KEY_FOR_URL}"
    ) as caught:
        ask_named(f"{provider}:usual")
    assert "sk-live" not in str(caught.value)
    assert "wxyz" not in str(caught.value)


def test_a_server_that_is_not_running_gets_its_command(ask_named):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(WisecrackError, match=r"cannot connect.*`ollama serve`"):
            ask_named("ollama:usual", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")


@pytest.mark.parametrize("provider", COMPANIES)
def test_a_companys_key_goes_to_its_own_address_alone(ask_named, loopback, monkeypatch, provider):
    for name in COMPANIES:
        monkeypatch.setenv(f"{name.upper()}_API_KEY", f"key-of-{name}")
    assert Server(kind=provider, price=PRICE).read_key() == f"key-of-{provider}"
    assert Server(url=PROVIDERS[provider].url + "/", price=PRICE).read_key() == f"key-of-{provider}"

    ask_named(f"{provider}:usual")

    assert "key-of" not in "".join(map(str, loopback.headers))


@pytest.mark.parametrize("provider", ["anthropic", "gemini"])
def test_the_kind_openai_speaks_the_dialect_of_the_company_at_its_url(provider):
    builder = CallBuilder("usual", Server(url=PROVIDERS[provider].url, price=PRICE), {})
    [call] = builder.calls(LIST)
    assert not REFUSALS[provider](builder.body(call.request), None)


def test_the_keys_of_stored_answers_have_not_moved():
    """The digest is the one that release 0.2.0 gives."""
    servers = [Server(url=PROVIDERS[name].url, price=PRICE) for name in COMPANIES] + [Server(price=PRICE)]
    servers += [
        Server(kind=kind, url="http://box/v1") for kind in ("vllm", "llama.cpp", "ollama", "transformers")
    ]
    keys = [call.key for server in servers for call in CallBuilder("gpt", server, {}).calls(LIST)]
    assert digest([keys, [server.identity for server in servers]])[:16] == "604d939e80967ba1"
