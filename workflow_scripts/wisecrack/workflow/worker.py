"""One process for all the model jobs of a run, so that they share torch's import and a model's loading.

Snakemake still starts each job, and its files are the same. The job hands itself over, and waits.
"""

import pickle
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from wisecrack.errors import WisecrackError
from wisecrack.workflow.orphans import tied_environment

ADDRESS = "WISECRACK_WORKER"
HAS_ENDED = (
    "the process that runs the models has ended; if it gave no reason, it most likely ran out of memory"
)


@contextmanager
def worker_in(work: Path) -> Iterator[dict[str, str]]:
    """Gives the variables by which the jobs of a run in `work` find it."""
    with TemporaryDirectory(prefix="wisecrack-") as private, ExitStack() as stack:
        address, variables = f"{private}/jobs", {}
        # Without a socket, as where the path is too long for one, each job does its own work.
        with suppress(OSError), socket.create_server(address, family=socket.AF_UNIX) as listener:
            # From here on only the worker holds it open, so if that dies no job is left waiting.
            command = [sys.executable, "-P", "-m", "wisecrack.workflow.runner"]
            worker = subprocess.Popen(command, stdin=listener.fileno(), cwd=work, env=tied_environment())
            stack.enter_context(worker)
            stack.callback(worker.kill)
            variables = {ADDRESS: address}
        yield variables


def hand_over(job: Any, address: str) -> int:
    """Gives the job's exit status."""
    try:
        with socket.socket(socket.AF_UNIX) as worker:
            worker.connect(address)
            worker.sendall(pickle.dumps(job))
            (status,) = worker.recv(1)
    except ConnectionError, ValueError:
        raise WisecrackError(HAS_ENDED) from None
    return status


def serve(run: Callable[[Any], int]) -> NoReturn:
    """Runs one job after another."""
    listener = socket.socket(fileno=sys.stdin.fileno())
    listener.setblocking(True)  # whatever timeout the program that made it had set
    while True:
        with suppress(ConnectionError, EOFError), listener.accept()[0] as job, job.makefile("rb") as sent:
            job.sendall(bytes([run(pickle.load(sent))]))
