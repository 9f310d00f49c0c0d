"""One of the processes of `processes.py`. It imports nothing slow before it watches its line to the job."""

import gc
import os
import pickle
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from threading import Thread

from wisecrack.errors import WisecrackError


def serve(line: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the job, and so this process
    try:
        message = line.recv_bytes()
    except (EOFError, OSError):
        return
    # The thread keeps the process alive after a failure, so that the others report none of their own.
    Thread(target=_end_with_the_job, args=[line]).start()
    line.send(_failure_of(message))


def _end_with_the_job(line: Connection) -> None:
    line.poll(None)
    os._exit(1)


def _failure_of(message: bytes) -> Exception | None:
    try:
        # Importing torch makes millions of lasting objects, and collecting among them doubles the wait.
        gc.disable()
        work = pickle.loads(message)
        gc.freeze()
        gc.enable()
        work()
    except (WisecrackError, OSError) as error:
        return error
    except Exception as error:
        failure = RuntimeError(repr(error))
        failure.add_note(traceback.format_exc())
        return failure
    return None


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
