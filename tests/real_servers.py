"""Starts a real server on loopback, and ends it."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx2


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(command, health, log, environment=None):
    """From the moment that the address `health` answers."""
    environment = os.environ | (environment or {})
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process,
    ):
        try:
            deadline = time.monotonic() + 180
            while not _answers(health):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield
        finally:
            process.terminate()


def _answers(url):
    try:
        return httpx2.get(url, trust_env=False).is_success
    except httpx2.TransportError:
        return False
