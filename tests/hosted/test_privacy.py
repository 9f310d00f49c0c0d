"""What the environment holds reaches only the server that it is meant for."""

import os
import subprocess
import sys
from contextlib import closing

import httpx2
import pytest

from loopback_server import LoopbackServer
from wisecrack.datasets.settings import Sources
from wisecrack.datasets.transfer import Downloader, Expected
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.connection import Connection
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Request, Sampling
from wisecrack.proxies import proxy_for

JOKE = [Request(None, ("Joke.",), Sampling(20), seed=1)]
OPENAI_VARIABLES = {
    "OPENAI_API_KEY": "secret-key",
    "OPENAI_ADMIN_KEY": "secret-admin",
    "OPENAI_ORG_ID": "secret-org",
    "OPENAI_PROJECT_ID": "secret-project",
    "OPENAI_CUSTOM_HEADERS": "X-Team: secret-team\nauthorization: Bearer secret\nUser-Agent: secret",
}


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with LoopbackServer() as server:
        server.address = f"127.0.0.1:{server.server_port}"
        yield server


@pytest.fixture
def openai_variables(monkeypatch):
    for name, value in OPENAI_VARIABLES.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
@pytest.mark.parametrize("scheme", ["http://", "socks://", "socks5://", "nonsense://", ""])
def test_a_server_on_this_machine_is_reached_directly(
    ask, loopback, proxy, monkeypatch, tmp_path, variable, scheme
):
    monkeypatch.setenv(variable, scheme + proxy.address)
    ask(JOKE)
    with closing(Downloader(Sources())) as downloader:
        address = f"{loopback.url}/files/{loopback.add_file(b'data')}/content"
        downloader.download(address, tmp_path / "file", Expected(9, lambda _: None))
    assert (len(loopback.headers), proxy.headers) == (2, [])


def test_another_machine_is_reached_through_the_proxy(ask, loopback, proxy, monkeypatch):
    monkeypatch.setattr("wisecrack.proxies._is_this_machine", lambda host: False)
    monkeypatch.setenv("HTTP_PROXY", proxy.address)
    monkeypatch.setenv("ALL_PROXY", f"socks://{proxy.address}")
    ask(JOKE)
    assert (len(proxy.calls), loopback.calls) == (1, [])


def test_a_proxy_that_is_needed_and_unusable_is_named_without_its_password(ask, proxy, monkeypatch):
    monkeypatch.setattr("wisecrack.proxies._is_this_machine", lambda host: False)
    monkeypatch.setenv("ALL_PROXY", f"nonsense://me:hunter2@{proxy.address}")
    with pytest.raises(WisecrackError, match=r"^gpt: the proxy in HTTP_PROXY or ALL_PROXY") as caught:
        ask(JOKE)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_direct"),
    [
        *((host, "", True) for host in ("LocalHost", "a.localhost", "127.0.0.2", "[::1]", "0.0.0.0")),
        ("[::ffff:127.0.0.1]", "", True),
        *(("gpu.lab.test", entry, True) for entry in ("*", "x, lab.test", "*.lab.test", "gpu.lab.test:81")),
        ("gpu.lab.test", "http://gpu.lab.test", True),
        ("10.1.2.3", "10.0.0.0/8", True),
        ("10.1.2.3", "10.0.0.0/16", False),
        ("gpu.lab.test", "b.test,gpu.lab.test:82", False),
        ("localhost.test", "", False),
    ],
)
def test_which_hosts_pass_the_proxy_by(proxy, monkeypatch, host, no_proxy, is_direct):
    monkeypatch.setenv("ALL_PROXY", f"socks://{proxy.address}")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert proxy_for(httpx2.URL(f"http://{host}:81")) == (None if is_direct else f"socks5://{proxy.address}")


@pytest.mark.parametrize(
    ("scheme", "offline"), [("socks", "1"), ("socks", "0"), ("socks5", "0"), ("http", "0")]
)
def test_no_proxy_hides_a_model_that_is_already_downloaded(loopback, proxy, tmp_path, scheme, offline):
    model, commit = tmp_path / "hub/models--some--model", "a" * 40
    files = {"refs/main": commit, f"snapshots/{commit}/config.json": "{}"}
    for name, content in (files | {f"snapshots/{commit}/model.safetensors": ""}).items():
        (model / name).parent.mkdir(parents=True, exist_ok=True)
        (model / name).write_text(content)
    if scheme == "socks5":
        proxy.__exit__()  # it would never answer the greeting
    environment = os.environ | {
        "ALL_PROXY": f"{scheme}://{proxy.address}",
        "HF_ENDPOINT": f"https://127.0.0.1:{loopback.server_port}",
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": offline,
    }
    code = "from wisecrack.models.checkpoints import *\n"
    code += "print(find_checkpoint('some/model', None, Path()).revision)"
    run = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=False
    )
    assert run.stdout.strip() == commit, run.stderr


@pytest.mark.usefixtures("openai_variables")
@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("key_variable", [None, "MY_KEY"])
def test_openais_variables_reach_no_other_server(ask, loopback, monkeypatch, batch, key_variable):
    monkeypatch.setenv("MY_KEY", "mine")
    ask(JOKE, batch=batch, key_variable=key_variable)
    for headers in loopback.headers:
        assert "secret" not in str(headers)
        assert headers.get_all("Authorization") == ["Bearer mine" if key_variable else "Bearer none"]


@pytest.mark.usefixtures("openai_variables")
def test_openai_still_gets_its_variables():
    headers = Connection(Server(price={"input": 1, "output": 1})).client.default_headers
    assert (headers["OpenAI-Organization"], headers["X-Team"]) == ("secret-org", "secret-team")
