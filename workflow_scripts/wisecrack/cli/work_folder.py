"""The folder in the cache where `wisecrack caption` runs the workflow."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from wisecrack.data.store import Store, digest, file_digest
from wisecrack.workflow.orphans import wait_for_orphans

# The results, and the records by which Snakemake takes them for current.
TRUSTED = ("results", ".snakemake/metadata", ".snakemake/incomplete")
CHECKSUM = "checksum"


@contextmanager
def work_folder(cache: Path, pictures: list[Path]) -> Iterator[Path]:
    """Nothing else is at work in it, and it is either empty or exactly as the last run left it."""
    work = Store(cache.absolute(), "runs").path([str(path.absolute()) for path in pictures])
    work.mkdir(parents=True, exist_ok=True)
    # This lock ends with the process, whereas Snakemake's would outlive a kill.
    with FileLock(work / "lock"):
        wait_for_orphans(work)
        if not _is_intact(work):
            # Whatever was costly to make is in the cache's other folders.
            for part in TRUSTED:
                with suppress(FileNotFoundError):
                    shutil.rmtree(work / part)
        yield work


def record_checksum(work: Path) -> None:
    with suppress(OSError):  # without one, the next run starts afresh
        (work / CHECKSUM).write_bytes(_checksum(work))


def _is_intact(work: Path) -> bool:
    with suppress(OSError):
        return (work / CHECKSUM).read_bytes() == _checksum(work)
    return False


def _checksum(work: Path) -> bytes:
    files = (path for part in TRUSTED for path in (work / part).rglob("*") if path.is_file())
    return digest({str(path.relative_to(work)): file_digest(path) for path in files}).encode()
