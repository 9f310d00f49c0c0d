"""A small finished run to vote on, its server, and its tables."""

import csv
import subprocess
import sys
from contextlib import contextmanager

import polars as pl
import yaml

from drawing import draw_blocks
from wisecrack.data.job import Job
from wisecrack.data.store import file_digest
from wisecrack.voting.available import available_tasks
from wisecrack.voting.settings import Voting
from wisecrack.voting.steps import votes
from wisecrack.voting.tables import criteria_columns
from wisecrack.voting.tasks import CRITERIA

BEST = ["simple", "ircot", "ircot_lb", "ircot_res", "ircot_ns", "ircot_ns_lb"]
PAIR = ["reference", "ircot_ns_lb"]
SARCASM = ["blip", "egrm"]
# Each method's captions begin with a word that does not name it.
TREES = ["Oak", "Ash", "Elm", "Fir", "Yew", "Fig", "Bay", "Gum", "Ivy"]
WORDS = dict(zip(["reference", *BEST, *SARCASM], TREES, strict=True))
MARKUP = '=1+1 <img src=x onerror="alert(1)"> & 猫'


def caption(method, picture):
    return f"{WORDS[method]} joke {picture}"


def scores(*values):
    return dict(zip(CRITERIA, values, strict=True))


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Poll:
    def __init__(self, root, count=3):
        self.root, self.results, self.folder, self.count = root, root / "results", root / "votes", count
        self.paths = [draw_blocks(root / "private" / f"holiday{n}.png", n) for n in range(count)]
        self.images = pl.DataFrame(
            {"image_id": path.name, "path": str(path), "sha256": file_digest(path), "split": "test"}
            for path in self.paths
        )
        self.results.mkdir()
        (self.results / "sarcasm").mkdir(exist_ok=True)
        for folder in (self.results, self.results / "sarcasm"):
            self.images.write_parquet(folder / "images.parquet")
        (root / "config.yaml").write_text(yaml.safe_dump({"seed": 0, "sarcasm": {"table1": SARCASM}}))
        for method in WORDS:
            self.write(method)

    def file(self, method):
        return self.results / ("sarcasm" if method in SARCASM else "") / "captions" / f"{method}.parquet"

    def write(self, method, changed=None):
        """`changed` has other captions by picture number; None is a failure."""
        texts = [(changed or {}).get(n, caption(method, n)) for n in range(self.count)]
        statuses = ["ok" if text else "failed" for text in texts]
        self.file(method).parent.mkdir(parents=True, exist_ok=True)
        table = pl.DataFrame({"image_id": self.images["image_id"], "caption": texts, "status": statuses})
        inputs = {"images": str(self.file(method).parents[1] / "images.parquet")}
        Job("captions", {}, "code", self.root, inputs, {"table": self.file(method)}).write(table)

    def replace_picture(self, number):
        """As a run leaves things that has listed the pictures again, and remade no captions."""
        draw_blocks(self.paths[number], 99)
        hashes = pl.Series([file_digest(path) for path in self.paths])
        self.images = self.images.with_columns(sha256=hashes, pixels=hashes)
        for folder in (self.results, self.results / "sarcasm"):
            self.images.write_parquet(folder / "images.parquet")

    def questions(self, pictures=None, seed=0):
        voting = Voting(folder=self.folder, pictures=pictures, best_of=BEST, against_reference=PAIR[1])
        return available_tasks(self.results, voting, SARCASM, seed).questions

    def table(self, number, pictures=None):
        """Table 3 or 4 as its step writes it, by method."""
        task, methods = {3: ("best", BEST), 4: ("pair", PAIR)}[number]
        inputs = {"images": str(self.results / "images.parquet"), "captions": [*map(self.file, methods)]}
        outputs = {"table": self.results / f"table{number}.parquet", "csv": self.results / "table.csv"}
        labels = [(method, method.upper()) for method in methods]
        votes(Job("table", {}, "code", self.root, inputs, outputs), task, self.folder, labels, pictures, 0)
        return {row["method"]: row for row in pl.read_csv(outputs["csv"]).to_dicts()}

    def criteria(self):
        captions = {method: pl.read_parquet(self.file(method)) for method in SARCASM}
        table = criteria_columns(self.folder, self.images, captions, None, 0)
        return None if table is None else {row["method"]: row for row in table.to_dicts()}

    @contextmanager
    def served(self, *options):
        """The real command in a process of its own, with its `port`, and after the block its `output`."""
        command = [sys.executable, "-m", "wisecrack", "vote", "--port", "0", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, cwd=self.root, **pipes) as server:
            try:
                server.output = server.stdout.readline() + server.stdout.readline()
                assert "Open http://" in server.output, server.output
                server.port = server.output.rpartition(":")[2].partition("/")[0]
                server.url = f"http://127.0.0.1:{server.port}/"
                yield server
            finally:
                server.kill()
                server.output += server.stdout.read()
