import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and golden values, which the project does not ship."""
    folder = os.environ.get("WISECRACK_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("WISECRACK_TEST_DATA names no folder")
    return Path(folder).resolve()
