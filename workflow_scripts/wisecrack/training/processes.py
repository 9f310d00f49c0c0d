"""Runs one function in a process for each accelerator of this machine.

torchrun and `accelerate launch` leave their processes running after a kill -9, and multiprocessing would
run Snakemake's script again in each. These processes end as soon as their line to the job closes.
"""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from accelerate import PartialState
from torch.distributed import FileStore  # type: ignore[attr-defined]

from wisecrack.errors import WisecrackError
from wisecrack.models.hardware import best_device
from wisecrack.progress import job_title
from wisecrack.training import worker

COUNT_VARIABLE = "WISECRACK_TRAINING_PROCESSES"
# One process may wait this long for another to write to a slow disk. A death is noticed at once.
PATIENCE = timedelta(hours=2)


def process_count() -> int:
    devices = 0 if best_device().type == "cpu" else torch.accelerator.device_count()
    asked = os.environ.get(COUNT_VARIABLE) or str(devices or 1)
    if not asked.isdecimal() or int(asked) < 1:
        raise WisecrackError(f"{COUNT_VARIABLE} must be a whole number from 1 up, not {asked!r}")
    if 0 < devices < int(asked):
        raise WisecrackError(f"{COUNT_VARIABLE} is {asked}, but the job sees only {devices} accelerator(s)")
    return int(asked)


def run_in_processes(work: Callable[[], None], count: int) -> None:
    """`work` must be fit to pickle. The first failure ends every process, and is raised here."""
    if count == 1:
        work()
        return
    with ExitStack() as stack:
        meeting = Path(stack.enter_context(TemporaryDirectory()), "meeting")
        running = dict(_start(rank, count, stack) for rank in range(count))
        message = pickle.dumps(partial(_join_and_work, work, meeting, job_title.get()))
        for line in running:
            with suppress(ConnectionError):  # a process that has died is reported below
                line.send_bytes(message)
        while running:
            ready = wait(list(running))
            # A death makes the others fail too, so all are heard before any failure is raised.
            failures = [_outcome(line, running.pop(line)) for line in list(running) if line in ready]
            if failure := next(filter(None, failures), None):
                raise failure


def _start(rank: int, count: int, stack: ExitStack) -> tuple[Connection, subprocess.Popen[bytes]]:
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", worker.__name__, str(theirs.fileno())]
        process = subprocess.Popen(command, env=_environment(rank, count), pass_fds=[theirs.fileno()])
    stack.enter_context(ours)
    stack.enter_context(process)
    stack.callback(process.kill)
    return ours, process


def _environment(rank: int, count: int) -> dict[str, str]:
    loopback = dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), socket.if_indextoname(1))
    threads = max(torch.get_num_threads() // count, 1)
    ours = {
        "PYTHONPATH": os.pathsep.join(sys.path),
        **dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank)),
        **dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(count)),
        **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(threads)),
    }
    return loopback | os.environ | ours | ({"TQDM_DISABLE": "1"} if rank else {})


def _outcome(line: Connection, process: subprocess.Popen[bytes]) -> Exception | None:
    try:
        failure: Exception | None = line.recv()
    except (EOFError, ConnectionError):
        raise WisecrackError(
            f"a training process ended with status {process.wait()}, perhaps for lack of memory; "
            "run again to carry on from the last checkpoint"
        ) from None
    return failure


def _join_and_work(work: Callable[[], None], meeting: Path, title: str) -> None:
    job_title.set(title)
    rank, count = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    # accelerate picks the back end and this process's device. Meeting in a file needs no free port.
    store = FileStore(str(meeting), count)
    PartialState(cpu=best_device().type == "cpu", store=store, rank=rank, world_size=count, timeout=PATIENCE)
    work()
