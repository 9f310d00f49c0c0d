"""Time captioning with the default models through the command, the workflow and Python.

python benchmarks/interfaces.py FOLDER [--count N] [--method sarcastic] [--only command]

Each starts with no cached reply. The writer's eight-bit weights are those of your own cache.
"""

import argparse
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import psutil
import yaml

from wisecrack.captioning.settings import default_cache
from wisecrack.data.store import LAYOUT

IN_PYTHON = """import pathlib, wisecrack
for path in pathlib.Path("pictures").iterdir():
    wisecrack.caption(path, config="config.yaml")"""
INTERFACES = {
    "command": ["-m", "wisecrack", "caption", "pictures", "--config", "config.yaml"],
    "workflow": ["-m", "wisecrack", "run", "results/captioned/captions.csv"],
    "python": ["-c", IN_PYTHON],
}


def lay_out(work: Path, pictures: list[Path], method: str) -> None:
    (work / "pictures").mkdir()
    for path in pictures:
        shutil.copy(path, work / "pictures")
    (weights := default_cache() / LAYOUT / "weights").mkdir(parents=True, exist_ok=True)
    (work / "cache" / LAYOUT).mkdir(parents=True)
    (work / "cache" / LAYOUT / "weights").symlink_to(weights)
    config = {"images": "pictures", "splits": {"train": 0, "dev": 0}, "cache": "cache", "captioner": method}
    (work / "config.yaml").write_text(yaml.safe_dump(config))


def seconds_and_bytes(arguments: list[str], work: Path) -> tuple[float, int]:
    """The memory is that of all its processes together."""
    start, peak = perf_counter(), 0
    with (work / "printed.txt").open("w") as printed:
        run = psutil.Popen([sys.executable, *arguments], cwd=work, stdout=printed, stderr=subprocess.STDOUT)
    while run.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [run, *run.children(recursive=True)]))
        sleep(0.2)
    if run.returncode:
        raise SystemExit((work / "printed.txt").read_text())
    return perf_counter() - start, peak


def main(folder: Path, count: int, method: str, only: str | None) -> None:
    pictures = sorted(folder.iterdir())[:count]
    for name in [only] if only else INTERFACES:
        with TemporaryDirectory() as work:
            lay_out(Path(work), pictures, method)
            seconds, peak = seconds_and_bytes(INTERFACES[name], Path(work))
        print(f"{name:9} {len(pictures)} picture(s) {seconds:6.0f} s {peak / 1e9:5.1f} GB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--method", default="joke")
    parser.add_argument("--only", choices=INTERFACES)
    main(**vars(parser.parse_args()))
