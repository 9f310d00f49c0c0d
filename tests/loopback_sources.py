"""Small files in the layouts of the real data sets, served on loopback.

    with serve_sources(tmp_path) as server:
        config = {"datasets": server.config}

| Source | Test | Dev | Train |
|---|---|---|---|
| newyorker | 3 | (2) | (3) |
| oxford_hic | 2 from each site | 2 | 6, with 14 captions |
| senticap | 4 | (1) | (2) |
| sarcasm | (2) | 2 | 4 |
| ratings | | | 4, with 24 captions each |

The numbers are pictures, all different. Those in brackets come only if the source's `splits` asks for them.
"""

import hashlib
import io
import json
import re
import tempfile
import threading
import zipfile
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl

from drawing import draw_blocks

QUOTA_PAGE = b"<!DOCTYPE html><html><title>Quota exceeded</title></html>"
_THINGS = ["cat", "dog", "piano", "teapot", "ladder", "bicycle", "lawyer"]
_DEEDS = ["wants a raise", "missed the bus", "hates Mondays", "forgot its lines", "called in sick"]


class Server(ThreadingHTTPServer):
    """Serves `files` by path, with ranges. Each request first uses up one of the path's `faults`.

    A fault is a status, bytes to send instead, or a function that is given the request handler.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests, self.config = {}, defaultdict(list), [], {}

    def paths(self):
        return [path for path, _ in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        faults = self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        with suppress(ConnectionError):
            if callable(fault):
                fault(self)
            elif isinstance(fault, bytes):
                self.reply(200, fault)
            elif fault or self.path not in self.server.files:
                self.reply(fault or 404)
            else:
                self.send_file()

    def send_file(self, cut_at=None, heed_if_range=True):
        body = self.server.files[self.path]
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
        asked = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if not asked or (heed_if_range and self.headers["If-Range"] != headers["ETag"]):
            self.reply(200, body, headers, cut_at)
        else:
            headers["Content-Range"] = f"bytes {asked[1]}-{len(body) - 1}/{len(body)}"
            self.reply(206, body[int(asked[1]) :], headers, cut_at)

    def reply(self, status, body=b"", headers=None, cut_at=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut_at])

    def log_message(self, *arguments):
        pass


@contextmanager
def serve():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def serve_sources(folder):
    """A server of every source. Its `config` is the value of `datasets`, and downloads go under `folder`."""
    with serve() as server:
        server.config = {
            "folder": str(folder / "datasets"),
            "newyorker": _add_newyorker(server),
            "oxford_hic": _add_oxford_hic(server),
            "coco": _add_coco(server),
            "senticap": _add_senticap(server),
            "sarcasm": _add_sarcasm(server),
            "ratings": _add_ratings(server),
        }
        yield server


def picture(seed):
    with tempfile.TemporaryDirectory() as folder:
        return draw_blocks(Path(folder) / "picture.jpg", seed).read_bytes()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(rows):
    buffer = io.BytesIO()
    pl.DataFrame(rows).write_parquet(buffer)
    return buffer.getvalue()


def _caption(number):
    return f"The {_THINGS[number % len(_THINGS)]} {_DEEDS[number % len(_DEEDS)]}."


def _add_to_hub(server, repository, subset, shards):
    listing = []
    for name, rows in shards.items():
        path, content = f"{subset}/{name}.parquet", parquet(rows)
        server.files[f"/datasets/{repository}/resolve/v1/{path}"] = content
        stored = {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
        listing.append({"rfilename": path, "size": len(content), "lfs": stored})
    info = {"id": repository, "siblings": [{"rfilename": "README.md", "size": 9}, *listing]}
    server.files[f"/api/datasets/{repository}/revision/v1?blobs=true"] = json.dumps(info).encode()
    return {"address": server.address, "repository": repository, "revision": "v1", "subset": subset}


def _add_newyorker(server):
    contests = {"train": [501, 501, 502, 503], "validation": [504, 505], "test": [506, 507, 508]}
    shards = {
        f"{split}-00000-of-00001": [
            {
                "image": {"bytes": picture(number), "path": None},
                "contest_number": number,
                "caption_choices": _caption(number + row),
                "label": "An explanation of the joke.",
            }
            for row, number in enumerate(numbers)
        ]
        for split, numbers in contests.items()
    }
    return _add_to_hub(server, "tiny/newyorker", "explanation", shards)


def _add_sarcasm(server):
    seeds = {
        "train-00000-of-00002": range(600, 604),
        "train-00001-of-00002": range(604, 608),
        "validation-00000-of-00001": range(608, 612),
        "test-00000-of-00001": range(612, 616),
    }
    shards = {
        name: [
            {"image": {"bytes": picture(n), "path": f"{n}.jpg"}, "text": _caption(n).lower(), "label": n % 2}
            for n in numbers
        ]
        for name, numbers in seeds.items()
    }
    return _add_to_hub(server, "tiny/sarcasm", "mmsd-original", shards)


def _add_oxford_hic(server):
    """On each site, picture 0 has the best caption, then picture 1, and so on. The slug outscores all."""
    tops = {f"imgflip_{n}": 9000 - 100 * n for n in range(8)} | {f"bokete_{n}": 90 - 5 * n for n in range(8)}
    tops["all-the-things"] = 20_000
    captions, links = [], []
    for seed, (name, top) in enumerate(tops.items(), 700):
        server.files[f"/memes/{name}.jpg"] = picture(seed)
        links.append({"image_id": name, "image_url": f"{server.address}/memes/{name}.jpg"})
        captions += [
            {"image_id": name, "caption": _caption(seed + place), "funny_score": f"{top - place:,}"}
            for place in (2, 0, 1)
        ]
    server.files["/oxford_hic_data.csv"] = pl.DataFrame(captions).write_csv().encode()
    server.files["/oxford_hic_image_info.csv"] = pl.DataFrame(links).write_csv().encode()
    return {
        "captions": {"address": f"{server.address}/oxford_hic_data.csv"},
        "links": {"address": f"{server.address}/oxford_hic_image_info.csv"},
        "test_pictures_per_site": 2,
        "dev_pictures": 2,
        "train_pictures": 6,
        "train_captions": 14,
    }


def _add_coco(server):
    annotations = [
        {"image_id": n // 5, "id": n, "caption": f"A {_THINGS[n % 7]} next to a {_THINGS[n // 5 % 7]}."}
        for n in range(100)
    ]
    content = json.dumps({"images": [{"id": n} for n in range(20)], "annotations": annotations})
    server.files["/annotations_trainval2014.zip"] = zipped({"annotations/captions_train2014.json": content})
    return {"archive": {"address": f"{server.address}/annotations_trainval2014.zip"}}


def _add_senticap(server):
    negative = dict(enumerate(["test"] * 4 + ["val"] + ["train"] * 2, 800))
    entries = [(seed, split, 0) for seed, split in negative.items()] + [(800, "test", 1), (810, "test", 1)]
    images = []
    for seed, split, sentiment in entries:
        name, mood = f"COCO_val2014_{seed:012}.jpg", "lovely" if sentiment else "dreary"
        server.files[f"/val2014/{name}"] = picture(seed)
        sentences = [{"raw": f"a {mood} {_THINGS[(seed + n) % 7]}", "sentiment": sentiment} for n in range(3)]
        images.append({"filename": name, "imgid": seed, "split": split, "sentences": sentences})
    content = json.dumps({"images": images})
    server.files["/senticap_dataset.zip"] = zipped({"senticap_dataset/data/senticap_dataset.json": content})
    return {
        "archive": {"address": f"{server.address}/senticap_dataset.zip"},
        "pictures": f"{server.address}/val2014",
    }


def rated_contest(number, captions=24):
    """The files of one contest in the NEXT repository. The best caption comes first."""
    rows = [
        {"rank": n + 1, "count": 50, "score": 2 - n / 100, "contest": number, "caption": _caption(number + n)}
        for n in range(captions)
    ]
    return {
        f"api/contests/summaries/{number}_summary_KLUCB.csv": pl.DataFrame(rows).write_csv(),
        f"api/contests/info/{number}/{number}.jpg": picture(number),
    }


def _add_ratings(server):
    files = {name: content for number in range(900, 904) for name, content in rated_contest(number).items()}
    server.files["/ratings.zip"] = zipped(files)
    return {"archive": {"address": f"{server.address}/ratings.zip"}}
