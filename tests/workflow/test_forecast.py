"""Times from earlier jobs, and the sizes of downloads."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants, hf_api

from wisecrack.workflow.forecast.downloads import Download, downloads_of
from wisecrack.workflow.forecast.timings import Timings
from wisecrack.workflow.forecast.work import Work

COMMIT = "c" * 40
FILES = {"config.json": 1, "model.safetensors": 5000, "pytorch_model.bin": 7000, "onnx/model.json": 90}


def work(size=1, step="prompting.steps.ask", **settings):
    return Work(step, settings, [], None, size, size)


def test_one_time_is_scaled_and_two_tell_loading_from_working(tmp_path):
    timings = Timings(tmp_path)
    assert timings.seconds(work(10)) is None

    timings.record(work(10), 30, 0, 10)
    assert timings.seconds(work(100)) == pytest.approx(300)

    timings.record(work(40), 60, 0, 40)
    assert Timings(tmp_path).seconds(work(100)) == pytest.approx(120)
    assert timings.seconds(work(100, "another")) is None


def test_what_was_found_in_the_cache_makes_no_job_look_quick(tmp_path):
    timings = Timings(tmp_path)
    timings.record(work(100), 1, 100, 100)
    assert timings.seconds(work(100)) is None

    timings.record(work(100), 20, 90, 100)
    assert timings.seconds(work(100)) == pytest.approx(200)

    for seconds in (500, 2):  # trained, and then restored
        timings.record(work(8, "training"), seconds, 0, 0)
    assert timings.seconds(work(8, "training")) == 500


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Knows one model, and lists the paths that it was asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            files = [{"rfilename": name, "size": size} for name, size in FILES.items()]
            self.send_response(200 if "/ours/model" in self.path else 404)
            self.end_headers()
            self.wfile.write(json.dumps({"id": "ours/model", "siblings": files}).encode())

    asked = []
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(hf_api.api, "endpoint", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        yield asked
        server.shutdown()


def downloads(source, cache):
    model = {"source": source, "revision": COMMIT, "server": None}
    return downloads_of(work(step="models.steps.checkpoint", model=model), cache)


def test_a_model_counts_the_files_that_are_used_and_missing(hub, tmp_path):
    assert downloads("ours/model", tmp_path) == [Download("ours/model", 5001)]

    (copy := tmp_path / "hub/models--ours--model/snapshots" / COMMIT).mkdir(parents=True)
    (copy / "config.json").touch()
    assert downloads("ours/model", tmp_path) == [Download("ours/model", 5000)]

    (copy / "model.safetensors").touch()
    assert downloads("ours/model", tmp_path) == []
    assert len(hub) == 2


def test_a_folder_needs_no_download_and_an_unknown_model_has_no_size(hub, tmp_path):
    assert downloads(str(tmp_path), tmp_path) == []
    assert hub == []
    assert downloads("ours/other", tmp_path) == [Download("ours/other", None)]
