import pytest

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
