"""Runs one function in a process for each accelerator of this machine.

This is torchrun's launcher without its rendezvous, which would listen on a port.
"""

import logging
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from accelerate import PartialState
from torch.distributed import FileStore  # type: ignore[attr-defined]
from torch.distributed.elastic.multiprocessing import DefaultLogsSpecs, PContext, start_processes

from wisecrack.errors import WisecrackError
from wisecrack.models.hardware import best_device
from wisecrack.progress import job_title
from wisecrack.training import worker

COUNT_VARIABLE = "WISECRACK_TRAINING_PROCESSES"
# One process may wait this long for another to write to a slow disk. A death is noticed at once.
PATIENCE = timedelta(hours=2)
LAUNCHERS_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)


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
    with TemporaryDirectory() as name:
        folder = Path(name)
        joined = partial(_join_and_work, work, folder / "meeting", job_title.get())
        (folder / worker.WORK).write_bytes(pickle.dumps(joined))
        with closing(_start(folder, count)) as processes:
            result = processes.wait(period=worker.SECONDS_BETWEEN_LOOKS)
        assert result, "there is no time limit"
        # The launcher ends the rest with SIGTERM.
        statuses = {failure.exitcode for failure in result.failures.values()}
        deaths = statuses - {1, -signal.SIGTERM}
        if not deaths and (folder / worker.FAILURE).exists():
            raise pickle.loads((folder / worker.FAILURE).read_bytes())
        if statuses:
            raise WisecrackError(
                f"a training process ended with status {min(deaths or statuses)}, "
                "perhaps for lack of memory; run again to carry on from the last checkpoint"
            )


def _start(folder: Path, count: int) -> PContext:
    # The launcher would report a failure a second time, and turn a Ctrl-C into an error of its own.
    logging.getLogger("torch.distributed.elastic.multiprocessing").setLevel(logging.CRITICAL)
    handlers = {each: signal.getsignal(each) for each in LAUNCHERS_SIGNALS}
    command = ("-P", "-m", worker.__name__, str(os.getpid()), str(folder))
    environments = {rank: _environment(rank, count) for rank in range(count)}
    logs = DefaultLogsSpecs(str(folder / "logs"))
    try:
        return start_processes(
            "trainer", sys.executable, dict.fromkeys(range(count), command), environments, logs
        )
    finally:
        for each, handler in handlers.items():
            if signal.getsignal(each) != handler:
                signal.signal(each, handler)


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


def _join_and_work(work: Callable[[], None], meeting: Path, title: str) -> None:
    job_title.set(title)
    rank, count = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    # accelerate picks the back end and this process's device. Meeting in a file needs no free port.
    store = FileStore(str(meeting), count)
    PartialState(cpu=best_device().type == "cpu", store=store, rank=rank, world_size=count, timeout=PATIENCE)
    work()
