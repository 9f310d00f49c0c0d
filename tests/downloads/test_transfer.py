import gzip
import hashlib
import random
import threading
import time
from contextlib import closing

import pytest

from loopback_sources import QUOTA_PAGE, serve
from wisecrack.datasets.settings import Sources
from wisecrack.datasets.transfer import Downloader, Expected, GoneError, RefusedError, TransientError

OLD, NEW = (b"file" + random.Random(seed).randbytes(100_000) for seed in (1, 2))


@pytest.fixture
def server():
    with serve() as server:
        server.files["/file"] = OLD
        yield server


@pytest.fixture
def download(server, tmp_path):
    def download(most_bytes=10**6, sha256=None, **settings):
        with closing(Downloader(Sources(**settings))) as downloader:
            expected = Expected(most_bytes, lambda path: None, sha256)
            downloader.download(f"{server.address}/file", tmp_path / "file", expected)
        assert [path.name for path in tmp_path.iterdir()] == ["file"]
        return (tmp_path / "file").read_bytes()

    return download


def cut(request):
    request.send_file(cut_at=30_000)


def ranges(server):
    return [headers["Range"] for _, headers in server.requests]


def test_a_cut_download_goes_on_from_where_it_was(server, download):
    server.faults["/file"] = [cut, 503, cut]
    assert download(sha256=hashlib.sha256(OLD).hexdigest()) == OLD
    assert ranges(server) == [None, "bytes=30000-", "bytes=30000-", "bytes=60000-"]


def test_the_next_run_resumes_and_nothing_lands_until_then(server, download, tmp_path):
    server.faults["/file"] = [cut]
    with pytest.raises(TransientError):
        download(attempts=1)
    assert not (tmp_path / "file").exists()
    assert download() == OLD
    assert ranges(server) == [None, "bytes=30000-"]


@pytest.mark.parametrize(
    "answer",
    [
        lambda request: request.send_file(),
        lambda request: request.send_file(heed_if_range=False),
        lambda request: request.reply(200, NEW),
        416,
    ],
    ids=["heeds If-Range", "ignores If-Range", "ignores Range", "refuses the range"],
)
def test_a_changed_file_is_not_spliced(server, download, answer):
    server.faults["/file"] = [cut, answer]
    with pytest.raises(TransientError):
        download(attempts=1)
    server.files["/file"] = NEW
    assert download() == NEW


@pytest.mark.parametrize("headers", [{}, {"ETag": 'W/"weak"'}])
def test_a_file_of_unknown_version_starts_again(server, download, headers):
    server.faults["/file"] = [lambda request: request.reply(200, NEW, headers, cut_at=500)]
    assert download() == OLD
    assert ranges(server) == [None, None]


@pytest.mark.parametrize(
    ("fault", "error", "reason", "requests"),
    [
        (404, GoneError, "HTTP 404", 1),
        (403, RefusedError, "HTTP 403", 2),
        (500, TransientError, "HTTP 500", 2),
        (429, TransientError, "HTTP 429", 2),
        (QUOTA_PAGE, RefusedError, "web page", 2),
        (b"", RefusedError, "empty", 2),
        (NEW, GoneError, "sha256", 1),
        (NEW * 11, GoneError, "larger than 1,000,000 bytes", 1),
        (
            lambda r: r.reply(200, gzip.compress(bytes(2 * 10**6)), {"Content-Encoding": "gzip"}),
            GoneError,
            "larger",
            1,
        ),
        (
            lambda r: r.reply(302, headers={"Location": "ftp://127.0.0.1/file"}),
            GoneError,
            "not a web address",
            1,
        ),
    ],
    ids=["gone", "denied", "broken", "busy", "quota", "empty", "other", "large", "swells", "other scheme"],
)
def test_a_fault_is_named_and_leaves_no_file(server, download, tmp_path, fault, error, reason, requests):
    server.faults["/file"] = [fault] * 2
    with pytest.raises(error, match=reason):
        download(attempts=2, sha256=hashlib.sha256(OLD).hexdigest())
    assert len(server.requests) == requests
    assert not list(tmp_path.iterdir())


def test_retry_after_is_obeyed(server, download, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    server.faults["/file"] = [lambda request: request.reply(429, headers={"Retry-After": "7"})]
    assert download() == OLD
    assert pauses == [7]


@pytest.mark.parametrize("trickles", [False, True])
def test_a_silent_or_trickling_server_times_out(server, download, trickles):
    over = threading.Event()

    def dawdle(request):
        request.reply(200, OLD, cut_at=1)
        while not over.wait(0.02):
            request.wfile.write(b"x" * trickles)

    server.faults["/file"] = [dawdle]
    with pytest.raises(TransientError, match=r"too slow|timed out"):
        download(attempts=1, timeout=0.2)
    over.set()
