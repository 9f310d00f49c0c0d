"""Opens pictures in threads before they are needed, so that a GPU does not wait for them."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from wisecrack.models.interface import Picture

THREADS = 4
MOST_AHEAD = 32


class Prefetcher[T]:
    def __init__(self, prepare: Callable[[Picture], T]) -> None:
        self._prepare = prepare
        self._pool = ThreadPoolExecutor(THREADS)
        self.expect([])

    def expect(self, pictures: Iterable[Picture | None]) -> None:
        """Name the pictures that will be taken next, in order. Any other is prepared when it is taken."""
        self._waiting = deque(dict.fromkeys(filter(None, pictures)))
        self._started: dict[Picture, Future[T]] = {}
        self._start_more()

    def take(self, picture: Picture) -> T:
        started = self._started.pop(picture, None)
        self._start_more()
        return started.result() if started else self._prepare(picture)

    def _start_more(self) -> None:
        while self._waiting and len(self._started) < MOST_AHEAD:
            picture = self._waiting.popleft()
            self._started[picture] = self._pool.submit(self._prepare, picture)
