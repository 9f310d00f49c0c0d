"""Measure how near the hosted back end comes to the rate that a server allows.

The server is the tests' own, in another process on loopback. Every request has a picture of its own, is
entered in a priced ledger, and is stored in the reply cache.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from PIL import Image
from skimage import data

from wisecrack.data.store import file_digest
from wisecrack.models.cached import CachedModel
from wisecrack.models.hosted.backend import HostedBackend
from wisecrack.models.hosted.ledger import Ledger, spending
from wisecrack.models.hosted.server import Price, Server
from wisecrack.models.interface import Picture, Request, Sampling

DELAY, CONCURRENCY, TARGET = 0.2, 64, 0.85


def serve(parent: Connection) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from loopback_server import LoopbackServer

    with LoopbackServer(delay=DELAY) as server:
        parent.send(server.url)
        parent.recv()
        parent.send(server.most_in_flight)


def photos(folder: Path, count: int, side: int) -> list[Picture]:
    """Different crops of one photograph."""
    photo = Image.fromarray(data.astronaut()).resize((side + 100, side + 100))
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        top, left = divmod(number, 100)
        photo.crop((left, top, left + side, top + side * 3 // 4)).save(path, quality=85)
    return [Picture(file_digest(path), path) for path in paths]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=40 * CONCURRENCY)
    parser.add_argument("--side", type=int, default=512, help="the pictures' width in pixels")
    options = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    server = Server(url=ours.recv(), concurrency=CONCURRENCY, price=Price(input=1, output=4))

    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache")
        pictures = photos(Path(folder), options.requests, options.side)
        requests = [Request(picture, ("Write a paragraph.",), Sampling(500), seed=0) for picture in pictures]
        backend = HostedBackend("model", server, Ledger(cache, cap=5), cache, "benchmark", canary=None)
        start, start_cpu = time.perf_counter(), time.process_time()
        CachedModel(server.identity, lambda: backend, cache).generate(requests, {})
        seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
        (entered,) = spending(cache)

    ours.send("done")
    rate, ideal = len(requests) / seconds, CONCURRENCY / DELAY
    print(f"{entered['requests']} requests in {seconds:.2f} s, at most {ours.recv()} at a time")
    print(f"{rate:.0f} a second: {rate / ideal:.0%} of the ideal {ideal:.0f}; the target is {TARGET:.0%}")
    print(f"{1000 * cpu / len(requests):.1f} ms of the client's processor time for each")
    sys.exit(rate / ideal < TARGET)


if __name__ == "__main__":
    main()
