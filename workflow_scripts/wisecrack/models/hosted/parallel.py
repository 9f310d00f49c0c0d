"""Runs calls side by side, and decides which faults end the others."""

import itertools
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.calls import Call
from wisecrack.models.hosted.faults import RetryableError
from wisecrack.models.interface import Reply

# These load pictures and keep the books while the others wait for the server.
SPARE_THREADS = 8


def in_parallel(
    work: Callable[[Call], Reply], calls: Sequence[Call], concurrency: int, stopping: threading.Event
) -> Iterator[tuple[Call, Reply]]:
    """Yield each call with its answer. A fault is raised last, when nothing is in flight."""
    threads = concurrency + min(concurrency, SPARE_THREADS)
    waiting = iter(calls)
    running: dict[Future[Reply], Call] = {}
    done: queue.SimpleQueue[Future[Reply]] = queue.SimpleQueue()
    lasting: BaseException | None = None
    passing: RetryableError | None = None
    unanswered, failures_in_a_row = len(calls), 0
    with ThreadPoolExecutor(threads) as pool:
        try:
            while True:
                for call in itertools.islice(waiting, 0 if stopping.is_set() else threads - len(running)):
                    future = pool.submit(work, call)
                    running[future] = call
                    future.add_done_callback(done.put)
                if not running:
                    break
                future = done.get()
                call, fault = running.pop(future), future.exception()
                if fault is None:
                    unanswered, failures_in_a_row = unanswered - 1, 0
                    yield call, future.result()
                elif isinstance(fault, RetryableError):
                    passing, failures_in_a_row = passing or fault, failures_in_a_row + 1
                else:
                    lasting = lasting or fault
                # When every thread has run out of patience in turn, the server is down.
                if lasting or failures_in_a_row >= max(threads, SPARE_THREADS):
                    stopping.set()
        finally:
            stopping.set()  # on Ctrl-C too, so that the pool waits only for calls that were sent
    if lasting:
        raise lasting
    if passing:
        raise unanswered_error(unanswered, passing)


def unanswered_error(count: int, fault: WisecrackError) -> WisecrackError:
    return WisecrackError(f"{count} of the calls got no answer; run again to ask for those alone: {fault}")
