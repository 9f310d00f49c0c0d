"""The system's own Chromium and Firefox, driven by Playwright."""

import shutil
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from playwright.sync_api import Browser, expect

PATIENCE_SECONDS = 30
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
PHONE_SIDEWAYS = PHONE | {"viewport": {"width": 740, "height": 360}}
# For the tests of a page's main paths, which ask for the fixture `device`.
everywhere = pytest.mark.parametrize("device", ["chromium", "firefox", "phone"], indirect=True)

expect.set_options(timeout=1000 * PATIENCE_SECONDS)


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


def wait_until(page, condition):
    """Gives the condition's first true value. The page's events arrive meanwhile."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        page.wait_for_timeout(50)
    return value


def without_storage(context):
    """As when a browser blocks sites' data: the very look at `localStorage` throws."""
    refusal = "throw new DOMException('', 'SecurityError')"
    context.add_init_script(f"Object.defineProperty(window, 'localStorage', {{get() {{ {refusal} }}}})")


def warns_before_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


@dataclass(frozen=True)
class Device:
    """A browser at some size. Firefox cannot `tap`, so tests for every device `click`."""

    browser: Browser
    downloads: Path
    options: dict = field(default_factory=dict)

    def new_context(self, **options):
        """A profile with storage of its own. Its pages are tabs."""
        return self.browser.new_context(**self.options | options)

    def download(self, button):
        """Click, and give the file that arrives, under the name that the page chose."""
        if self.browser.browser_type.name == "chromium":
            with button.page.expect_download() as started:
                button.click()
            path = Path(tempfile.mkdtemp(dir=self.downloads), started.value.suggested_filename)
            started.value.save_as(path)
            return path
        # Firefox tells Playwright nothing of a file that a script made, so its folder is watched.
        button.click()
        path = wait_until(button.page, self._finished_download)
        return path.rename(Path(tempfile.mkdtemp(dir=self.downloads), path.name))

    def _finished_download(self):
        files = [path for path in self.downloads.iterdir() if path.is_file()]
        return len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size and files[0]
