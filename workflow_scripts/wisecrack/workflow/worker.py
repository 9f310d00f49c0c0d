"""One process for all the model jobs of a run, so that they share torch's import and a model's loading.

Snakemake still starts each job, and its files are the same. The job hands itself over, and waits.
"""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from wisecrack.errors import WisecrackError
from wisecrack.workflow.orphans import tied_environment

ADDRESS = "WISECRACK_WORKER"
LONGEST_ADDRESS = 100  # in bytes, for a Unix socket
WAS_KILLED = "the process that runs the models was killed, most likely for lack of memory"


@contextmanager
def worker_in(work: Path) -> Iterator[dict[str, str]]:
    """Gives the variables by which the jobs of a run in `work` find it."""
    with TemporaryDirectory(prefix="wisecrack-") as private:
        if len(os.fsencode(address := f"{private}/jobs")) > LONGEST_ADDRESS:
            yield {}
            return
        # Only the worker holds the socket open, so if it dies no job is left waiting.
        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "wisecrack.workflow.runner"],
                stdin=listener.fileno(),
                cwd=work,
                env=tied_environment(),
            )
        try:
            yield {ADDRESS: address}
        finally:
            worker.kill()
            worker.wait()


def hand_over(job: Any, address: str) -> int:
    """Gives the job's exit status."""
    try:
        with socket.socket(socket.AF_UNIX) as worker:
            worker.connect(address)
            worker.sendall(pickle.dumps(job))
            (status,) = worker.recv(1)
    except ConnectionError, ValueError:
        raise WisecrackError(WAS_KILLED) from None
    return status


def serve(run: Callable[[Any], int]) -> NoReturn:
    """Runs one job after another."""
    listener = socket.socket(fileno=sys.stdin.fileno())
    while True:
        with listener.accept()[0] as job, job.makefile("rb") as sent:
            job.sendall(bytes([run(pickle.load(sent))]))
