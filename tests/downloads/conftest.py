import pytest

from loopback_sources import serve_sources
from wisecrack.datasets import transfer
from wisecrack.datasets.fetching import fetch
from wisecrack.datasets.settings import Sources


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(transfer, "FIRST_PAUSE", 0.001)


@pytest.fixture
def server(tmp_path):
    with serve_sources(tmp_path) as server:
        server.config["attempts"] = 2
        yield server


@pytest.fixture
def get(server, tmp_path):
    """Fetches a source from the server, after changing any of its settings."""

    def get(name, seed=0, **settings):
        sources = Sources(**server.config | {name: server.config[name] | settings})
        return fetch(name, sources, seed, tmp_path / "cache")

    return get
