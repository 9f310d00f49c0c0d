"""Time each command and target for a number of pictures, with tiny models so that our own cost shows.

PYTHONPATH=tests python benchmarks/scale.py 1 100 10000
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import yaml

from drawing import draw_blocks
from loopback_server import WORDS

FEWEST_FOR_A_TABLE = 20
TARGETS = ("images.parquet", "descriptions.parquet", "table2.csv", "gallery.html", "cost_estimate.csv")


def prepare(folder: Path, pictures: int) -> None:
    luck = random.Random(0)
    names = [draw_blocks(folder / f"pictures/{seed}.png", seed).name for seed in range(pictures)]
    rows = [(name, " ".join(luck.choices(WORDS.split(), k=8))) for name in names for _ in range(3)]
    pl.DataFrame(rows, ["image", "caption"], orient="row").write_csv(folder / "captions.csv")
    # In a process of its own, since a child's peak memory starts at its parent's.
    make = "from tiny_models import *; make_smolvlm('smolvlm'); make_siglip('siglip')"
    subprocess.run(
        [sys.executable, "-c", f"import os; os.chdir({str(folder)!r}); {make}"],
        check=True,
        capture_output=True,
    )
    config = {
        "images": "pictures",
        "captions": "captions.csv",
        "models": {name: {"source": name} for name in ("smolvlm", "siglip")},
        "penalty": {"source": "built_in"},
        "table2": ["reference", "trained_ce", "ircot_lb", "ircot_ns"],  # between them, every kind of job
        "cache": "cache",
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    (folder / "caption.yaml").write_text(yaml.safe_dump(config | {"cache": "caption-cache"}))


def commands(folder: Path, pictures: int) -> Iterator[tuple[str, list[str]]]:
    """Each target is timed with those before it made."""
    caption = ["caption", "pictures", "--out", "out", "--config", "caption.yaml"]
    yield "caption", caption
    yield "caption again", caption
    yield "score", ["score", "captions.csv"]
    yield "show", ["show", "out/captions.parquet"]
    if pictures >= FEWEST_FOR_A_TABLE:
        for target in TARGETS:
            yield target, ["run", f"results/{target}"]
        yield "nothing to do", ["run"]
        yield "--report", ["run", "--report", "report.html"]
        shutil.rmtree(folder / "results")
        yield "table2.csv again, from the cache", ["run", "results/table2.csv"]


def measure(arguments: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    started = time.perf_counter()
    with (folder / "log.txt").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "wisecrack", *arguments], cwd=folder, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log.txt").read_text())
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=int, nargs="+")
    for pictures in parser.parse_args().pictures:
        with tempfile.TemporaryDirectory() as name:
            prepare(Path(name), pictures)
            for label, arguments in commands(Path(name), pictures):
                seconds, megabytes = measure(arguments, Path(name))
                print(f"{pictures:>6} {label:<40} {seconds:7.1f} s {megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
