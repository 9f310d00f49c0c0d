"""One of the processes of `processes.py`. It imports nothing slow before it watches the job."""

import gc
import os
import pickle
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from threading import Thread

from wisecrack.errors import WisecrackError

WORK, FAILURE = "work", "failure"  # files in the folder that the job and its processes share
SECONDS_BETWEEN_LOOKS = 0.2


def serve(job: int, folder: Path) -> int:
    Thread(target=_end_with, args=[job], daemon=True).start()
    failure = _failure_of((folder / WORK).read_bytes())
    if failure:
        # One failure makes the others fail too, so only the first is told.
        with suppress(FileExistsError), (folder / FAILURE).open("xb") as file:
            pickle.dump(failure, file)
    return int(bool(failure))


def _end_with(job: int) -> None:
    """torch's launcher cannot end its processes if it is killed itself."""
    while os.getppid() == job:
        time.sleep(SECONDS_BETWEEN_LOOKS)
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
    # Taking the process group down in good order would wait for the others, which may be waiting for us.
    os._exit(serve(int(sys.argv[1]), Path(sys.argv[2])))
