import pytest

from loopback_server import LoopbackServer
from wisecrack.models.hosted.backend import HostedBackend
from wisecrack.models.hosted.ledger import Ledger
from wisecrack.models.hosted.server import Server


@pytest.fixture
def loopback():
    with LoopbackServer(vocabulary={7: " banana", 8: " cat"}) as server:
        yield server


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def connect(loopback, cache):
    """Makes a back end for the loopback server, as a new job would."""

    def connect(cap=5, canary=(7, " banana"), revision="", **settings):
        server = Server(**{"url": loopback.url, "patience": 0.3} | settings)
        return HostedBackend("gpt", server, Ledger(cache, cap), cache, "step", canary, revision)

    return connect


@pytest.fixture
def ask(connect):
    """Puts requests to a new back end, and returns their replies in order."""

    def ask(requests, bias=None, **settings):
        replies = dict(connect(**settings).generate(requests, bias or {}))
        return [replies[index] for index in range(len(requests))]

    return ask
