"""Writing files so that a reader sees the whole of one or none of it."""

import errno
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DAY = 24 * 3600
_DRAFT = re.compile(r"\.[0-9a-f]{32}\.draft")


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block finishes.

    Unless it is `durable`, a power cut may leave the file damaged, so its reader must be able to tell.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        yield draft
        if durable:
            with draft.open("rb") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    except Exception as error:
        # polars and safetensors report a full disk with errors of their own, and few name the file.
        for code in (errno.ENOSPC, errno.EDQUOT):
            if os.strerror(code) in str(error):
                raise OSError(code, os.strerror(code), str(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def sweep_drafts(folder: Path) -> None:
    """Once a day, delete the drafts that killed processes left. A younger one may be another run's."""
    stamp, yesterday = folder / ".swept", time.time() - DAY
    with suppress(OSError):  # tidying is never a reason to stop
        if stamp.exists() and stamp.stat().st_mtime > yesterday:
            return
        stamp.touch()
        for parent, _, names in os.walk(folder):
            for draft in (Path(parent, name) for name in names if _DRAFT.fullmatch(name)):
                with suppress(FileNotFoundError):
                    # Not the modification time, which a hard link inherits.
                    if draft.stat().st_ctime < yesterday:
                        draft.unlink()
