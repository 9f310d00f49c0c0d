"""Time each command and target for a number of pictures, with tiny models so that our own cost shows.

PYTHONPATH=tests python benchmarks/scale.py 1 100 10000
PYTHONPATH=tests python benchmarks/scale.py --like-the-paper 6500 65000
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
import yaml
from tokenizers import Tokenizer

from drawing import draw_blocks
from loopback_server import WORDS, LoopbackServer

FEWEST_FOR_A_TABLE = 20
TARGETS = ("images.parquet", "descriptions.parquet", "table2.csv", "gallery.html", "cost_estimate.csv")
PAPER = {"pictures": 65_000, "captions": 361_000, "resolved": 10_012, "dev": 300, "test": 400}


def prepare(folder: Path, pictures: int, captions: int) -> dict[str, Any]:
    """Pictures, captions and tiny models. Gives the settings that name them."""
    luck = random.Random(0)
    names = [draw_blocks(folder / f"pictures/{seed}.png", seed).name for seed in range(pictures)]
    rows = [(names[row % pictures], " ".join(luck.choices(WORDS.split(), k=8))) for row in range(captions)]
    table = pl.DataFrame(rows, ["image", "caption"], orient="row")
    table.with_columns(split=None).write_csv(folder / "captions.csv")
    # In a process of its own, since a child's peak memory starts at its parent's.
    make = "from tiny_models import *; make_smolvlm('smolvlm'); make_siglip('siglip')"
    subprocess.run(
        [sys.executable, "-c", f"import os; os.chdir({str(folder)!r}); {make}"],
        check=True,
        capture_output=True,
    )
    models = {name: {"source": name} for name in ("smolvlm", "siglip")}
    return {"images": "pictures", "captions": "captions.csv", "models": models}


def every_command(folder: Path, pictures: int) -> Iterator[tuple[str, list[str]]]:
    """Each target is timed with those before it made."""
    config = prepare(folder, pictures, 3 * pictures) | {
        "penalty": {"source": "built_in"},
        "table2": ["reference", "trained_ce", "ircot_lb", "ircot_ns"],  # between them, every kind of job
        "cache": "cache",
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    (folder / "caption.yaml").write_text(yaml.safe_dump(config | {"cache": "caption-cache"}))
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


def like_the_paper(folder: Path, pictures: int) -> Iterator[tuple[str, list[str]]]:
    """The paper's proportions, with a teacher on loopback that answers at once. Nothing is trained."""
    counts = {name: count * pictures // PAPER["pictures"] for name, count in PAPER.items()}
    config = prepare(folder, pictures, counts["captions"])
    plain = [{"image_id": number, "caption": f"A {word}."} for number, word in enumerate(WORDS.split())]
    (folder / "coco.json").write_text(json.dumps({"annotations": plain}))
    tokenizer = Tokenizer.from_file(str(folder / "smolvlm/tokenizer.json"))
    vocabulary = {token: tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())}
    with LoopbackServer(vocabulary=vocabulary) as server:
        server.calls = deque(maxlen=0)  # kept, they would count towards each command's memory
        config["models"]["instant"] = {
            "source": "instant",
            "server": {"url": server.url},
            "tokenizer": "smolvlm",
        }
        config |= {
            "teacher": "instant",
            "resolver": "instant",
            "candidates": 20,
            "coco_captions": "coco.json",
            "resolution_pictures": counts["resolved"],
            "splits": {
                "train": 1 - (counts["dev"] + counts["test"]) / pictures,
                "dev": counts["dev"] / pictures,
            },
            "table2": ["reference", "simple", "ircot", "ircot_lb"],
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        yield "plan", ["run", "--dry-run"]
        yield "images and shards", ["run", "results/shards/humor.parquet"]
        yield "plan, with the shards known", ["run", "--dry-run"]
        yield "table and gallery", ["run"]
        yield "nothing to do", ["run"]
        print_largest_jobs(folder)
        draw_blocks(folder / "pictures/added.png", pictures)
        with (folder / "captions.csv").open("a") as captions:
            captions.write("added.png,late again,test\n")
        yield "one more test picture", ["run"]


def print_largest_jobs(folder: Path) -> None:
    logs = folder / "results/logs"
    jobs = [
        (int(used[2]), float(used[1]), path.relative_to(logs).with_suffix(""))
        for path in logs.rglob("*.log")
        if (used := re.search(r"took (\S+) s of CPU and (\d+) MB", path.read_text()))
    ]
    for megabytes, seconds, name in sorted(jobs, reverse=True)[:5]:
        print(f"{'':>6}   of {len(jobs)} jobs, {name!s:<36} {seconds:7.1f} s CPU {megabytes:6} MB")


def measure(arguments: list[str], folder: Path) -> str:
    """The time, the CPU time of all the command's processes, and the memory of the largest."""
    started = time.perf_counter()
    with (folder / "log.txt").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "wisecrack", *arguments], cwd=folder, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log.txt").read_text())
    seconds, busy = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return f"{seconds:7.1f} s {busy:7.1f} s CPU {usage.ru_maxrss / 1024:6.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=int, nargs="+")
    parser.add_argument("--like-the-paper", action="store_true", help=like_the_paper.__doc__)
    options = parser.parse_args()
    commands = like_the_paper if options.like_the_paper else every_command
    for pictures in options.pictures:
        with tempfile.TemporaryDirectory() as name:
            for label, arguments in commands(Path(name), pictures):
                print(f"{pictures:>6} {label:<40} {measure(arguments, Path(name))}", flush=True)


if __name__ == "__main__":
    main()
