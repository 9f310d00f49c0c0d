"""The real `wisecrack app` in a process of its own."""

import re
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import yaml

PATIENCE_SECONDS = 300


def harmless(prompt, _luck):
    """For a LoopbackServer's `says`: it passes every text that it is asked to screen."""
    return "Reason: Harmless.\nRating: 1" if "Rating:" in prompt else None


def hosted(server, **settings):
    """A config whose every model is that server, so that the app needs no torch."""
    server.says = harmless
    model = {"source": "talker-1", "server": {"url": server.url, "patience": 0.3}}
    return {"models": {"talker": model}, "teacher": "talker"} | settings


class App:
    def __init__(self, home: Path, config, *options):
        self.home, self.options, self.port = home, options, "0"
        (home / "own.yaml").write_text(yaml.safe_dump({"cache": "cache"} | config))
        self.command = [sys.executable, "-m", "wisecrack", "app", "--config", "own.yaml", "--folder", "album"]

    def __enter__(self):
        """A second time, it comes back on the same port."""
        command = [*self.command, "--port", self.port, *self.options]
        self.process = subprocess.Popen(command, cwd=self.home, stdout=subprocess.PIPE, text=True)
        self.output = self.process.stdout.readline() + self.process.stdout.readline()
        self.url, self.port = re.search(r"Open (http://127.0.0.1:(\d+)/)", self.output).groups()
        self.client = httpx2.Client(base_url=self.url, trust_env=False, timeout=PATIENCE_SECONDS)
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.kill()
        self.process.communicate()

    def add(self, path, name=None):
        return self.client.post("api/pictures", params={"name": name or path.name}, content=path.read_bytes())

    def pictures(self):
        return self.client.get("api/state").json()["pictures"]

    def settled(self, picture):
        """The picture, once nothing is being written for it."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            (found,) = (each for each in self.pictures() if each["id"] == picture)
            if not any(notes["stage"] for notes in found["notes"].values()):
                return found
            time.sleep(0.1)
        raise TimeoutError(found)

    def more(self, picture, style="humor"):
        self.client.post(f"api/pictures/{picture}/captions", json={"style": style}).raise_for_status()
        return self.settled(picture)
