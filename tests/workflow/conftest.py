import pytest
from tokenizers import Tokenizer

from loopback_server import LoopbackServer
from studies import Study, tiny_settings, write_inputs


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("odd {name} $HOME"))


@pytest.fixture(scope="session")
def first_run(tmp_path_factory, tiny, inputs):
    """The whole DAG, run once, and what it printed."""
    study = Study(tmp_path_factory.mktemp("first run")).configure(**tiny_settings(tiny), **inputs)
    return study, study.snakemake()


@pytest.fixture
def finished(first_run, tmp_path):
    """A copy of the finished run, to change."""
    return first_run[0].copy_to(tmp_path / "study")


@pytest.fixture
def fresh(tmp_path, tiny, inputs):
    return Study(tmp_path / "study").configure(**tiny_settings(tiny), **inputs)


@pytest.fixture
def talker(tiny):
    tokenizer = Tokenizer.from_file(str(tiny["smolvlm"] / "tokenizer.json"))
    vocabulary = {token: tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())}
    with LoopbackServer(vocabulary=vocabulary) as server:
        yield server


@pytest.fixture
def served(tmp_path, tiny, tiny_judges, inputs, talker):
    """A study whose teacher is `talker`, so that few of its jobs need torch."""
    models = tiny_judges | tiny_settings(tiny)["models"]
    models["talker"] = {
        "source": "talker-1",
        "server": {"url": talker.url},
        "tokenizer": str(tiny["smolvlm"]),
    }
    return Study(tmp_path / "study").configure(
        **inputs,
        models=models,
        teacher="talker",
        resolver="talker",
        candidates=4,
        penalty={"min_pictures": 2},
    )
