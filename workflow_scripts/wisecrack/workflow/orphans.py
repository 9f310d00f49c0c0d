"""Ends Snakemake with the command that started it, and a local job with its Snakemake.

A process that is killed can tell nobody, so each one watches for its starter among its own ancestors.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import psutil

from wisecrack.data.liveness import join_the_living, outlive

COMMAND_PID, SNAKEMAKE_PID = "WISECRACK_COMMAND_PID", "WISECRACK_SNAKEMAKE_PID"
RUNS, LOCAL_JOBS = Path(".snakemake", "wisecrack-runs.lock"), Path(".snakemake", "wisecrack-jobs.lock")
POLL_SECONDS = 0.1
# How long an orphan may wait for answers that are paid for already.
GRACE_SECONDS = 30


def tied_environment() -> dict[str, str]:
    """For a Snakemake or a worker that must not outlive this process."""
    return os.environ | {COMMAND_PID: str(os.getpid())}


def wait_for_orphans(folder: Path) -> None:
    outlive(folder / RUNS)
    outlive(folder / LOCAL_JOBS)


def prevent_orphans(workflow: Any) -> None:
    """For the Snakefile, before `recover`."""
    if workflow.remote_exec:  # a cluster's job inherits the variable, but is the scheduler's to end
        os.environ.pop(SNAKEMAKE_PID, None)
    if not workflow.is_main_process:
        return
    join_the_living(partial(outlive, LOCAL_JOBS), RUNS)
    end_with_the_command()
    os.environ[SNAKEMAKE_PID] = str(os.getpid())


def end_with_the_command() -> None:
    if command := os.environ.pop(COMMAND_PID, None):
        _watch(int(command), _end)


def obey_sigterm(workflow: Any) -> None:
    """For `onstart`. Snakemake's own handler lets running jobs finish, and they would go on spending."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if workflow.is_main_process and workflow.local_exec and is_main_thread:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def end_with_snakemake() -> None:
    """For a job. The loss of its Snakemake reaches it as a Ctrl-C."""
    if not (snakemake := os.environ.get(SNAKEMAKE_PID)):
        join_the_living()  # a cluster's job outlives its run, and the next run must leave its files alone
        return
    interrupted = threading.Event()

    def interrupt(*_: object) -> NoReturn:
        interrupted.set()
        raise KeyboardInterrupt

    def stop() -> None:
        if not interrupted.is_set():  # a second Ctrl-C would drop the answers in flight
            signal.pthread_kill(main_thread, signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        _end()

    main_thread = threading.get_ident()
    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    join_the_living(lock=LOCAL_JOBS)
    _watch(int(snakemake), stop)


def _watch(starter: int, when_gone: Callable[[], None]) -> None:
    def watch() -> None:
        while _is_ancestor(starter):
            time.sleep(POLL_SECONDS)
        when_gone()

    if not _is_ancestor(starter):
        _end()
    threading.Thread(target=watch, daemon=True).start()


def _is_ancestor(pid: int) -> bool:
    """Unlike a test of the id alone, this is fooled neither by a zombie nor by an id used again."""
    ancestor = os.getppid()
    with suppress(psutil.Error):
        while ancestor != pid and ancestor > 1:
            ancestor = psutil.Process(ancestor).ppid()
    return ancestor == pid


def _end() -> NoReturn:
    os._exit(128 + signal.SIGTERM)
