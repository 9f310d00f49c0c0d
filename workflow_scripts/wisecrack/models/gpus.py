"""This machine's NVIDIA GPUs, counted and shared out without loading torch."""

import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout

VISIBLE = "CUDA_VISIBLE_DEVICES"
SECONDS_BETWEEN_LOOKS = 1


def visible_gpus() -> list[str]:
    """By names that CUDA_VISIBLE_DEVICES takes. Slurm sets that variable if it grants any."""
    if VISIBLE in os.environ or "SLURM_JOB_ID" in os.environ:
        names = os.environ.get(VISIBLE, "").split(",")
    elif shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        names = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    else:
        names = []
    # Like CUDA, stop at the first that is no GPU's name, such as -1.
    return list(takewhile(re.compile(r"\d+|(GPU|MIG)-\S+").fullmatch, map(str.strip, names)))


@contextmanager
def own_gpus(count: int, locks: Path) -> Iterator[None]:
    """Hide all but `count` GPUs, which no other process that uses `locks` has meanwhile."""
    gpus = visible_gpus() if count else []
    if len(gpus) <= count:
        yield
        return
    while True:
        with ExitStack() as held:
            taken: list[str] = []
            for gpu in gpus:
                with suppress(Timeout):
                    if len(taken) < count:
                        held.enter_context(FileLock(locks / f"{socket.gethostname()}-{gpu}", timeout=0))
                        taken.append(gpu)
            if len(taken) == count:
                os.environ[VISIBLE] = ",".join(taken)
                yield
                return
        time.sleep(SECONDS_BETWEEN_LOOKS)
