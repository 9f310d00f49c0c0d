import os
from pathlib import Path

import pytest
from hypothesis import settings

from drawing import draw_blocks

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one process: a file's own, and all that use the first run."""
    for item in items:
        group = (
            "first run" if "first_run" in item.fixturenames else f"{item.path.parent.name}-{item.path.stem}"
        )
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and golden values, which the project does not ship."""
    folder = os.environ.get("WISECRACK_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("WISECRACK_TEST_DATA names no folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folders of tiny models, by name."""
    import tiny_models
    from tiny_judges import make_screen

    folder = tmp_path_factory.mktemp("models")
    names = ("smolvlm", "llava", "qwen", "siglip", "text_chat")
    makers = {name: getattr(tiny_models, f"make_{name}") for name in names} | {"e5": make_screen}
    return {name: make(folder / f"tiny-{name}") for name, make in makers.items()}


@pytest.fixture(scope="session")
def tiny_judges(tmp_path_factory):
    """The config's `models` for the screen and the ranker."""
    import tiny_encoders
    import tiny_judges

    folder = tmp_path_factory.mktemp("judges")
    sources = {
        "e5": tiny_judges.make_screen(folder / "tiny-screen"),
        "mpnet": tiny_encoders.make_mpnet(folder / "tiny-encoder"),
    }
    return {name: {"source": str(source)} for name, source in sources.items()}


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    # Playwright itself turns off background networking, updates and sync.
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    from browsers import installed

    arguments = ["--disable-gpu", "--disable-quic"]
    return playwright.chromium.launch(executable_path=installed("chromium"), args=arguments)


@pytest.fixture(scope="module")
def firefox(playwright, tmp_path_factory):
    from browsers import Device, installed

    # This channel speaks WebDriver BiDi, and so needs no patched Firefox.
    program, downloads = installed("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")
    started = playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, downloads_path=downloads
    )
    return Device(started, downloads)


@pytest.fixture
def device(request, tmp_path_factory):
    """Chromium, unless the test is marked `everywhere`, or names devices as an indirect parameter."""
    from browsers import PHONE, PHONE_SIDEWAYS, Device

    name = getattr(request, "param", "chromium")
    if name == "firefox":
        return request.getfixturevalue("firefox")
    options = {"chromium": {}, "phone": PHONE, "sideways": PHONE_SIDEWAYS}[name]
    return Device(request.getfixturevalue("browser"), tmp_path_factory.mktemp(name), options)


@pytest.fixture(params=["smolvlm", "llava"])
def checkpoint(request, tiny, tmp_path):
    from wisecrack.models.checkpoints import find_checkpoint

    return find_checkpoint(str(tiny[request.param]), None, tmp_path / "cache")


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    """Six different pictures of coloured blocks."""
    from wisecrack.data.store import file_digest
    from wisecrack.models.interface import Picture

    folder = tmp_path_factory.mktemp("pictures")
    paths = [draw_blocks(folder / f"{seed}.png", seed) for seed in range(6)]
    return [Picture(file_digest(path), path) for path in paths]
