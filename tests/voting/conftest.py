import pytest

from voting.polls import Poll


@pytest.fixture
def poll(tmp_path):
    return Poll(tmp_path)
