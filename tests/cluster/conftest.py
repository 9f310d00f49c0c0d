import pytest

from loopback_server import WORDS, LoopbackServer
from studies import Study, write_inputs


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A copy of the source, so that an edit during a long test reruns nothing."""
    return Study(tmp_path_factory.mktemp("source")).with_own_project().project


@pytest.fixture(scope="session")
def server():
    with LoopbackServer(vocabulary=dict(enumerate(WORDS.split()))) as server:
        yield server


@pytest.fixture(scope="session")
def hosted(project, server):
    """Makes a study of ten pictures whose teacher is on loopback, so that its jobs load no torch."""

    def make(folder, concurrency=2, **settings):
        model = {"source": "joker", "server": {"url": server.url, "concurrency": concurrency}}
        own = {"models": {"joker": model}, "teacher": "joker", "candidates": 3}
        return Study(folder, project).configure(**write_inputs(folder / "inputs") | own | settings)

    return make
