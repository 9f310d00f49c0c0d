"""A picture that is given as `-`."""

import hashlib
import sys
from pathlib import Path

from wisecrack.data.atomic import replacing
from wisecrack.data.pictures import MAX_BYTES
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError

DASH = Path("-")
_CHUNK = 2**20


def saved_standard_input(cache: Path) -> Path:
    """Jobs need a file. Its place follows from its content, so that a second run finds the first."""
    if sys.stdin is None or sys.stdin.isatty():
        raise WisecrackError("- stands for a picture on standard input, as in: wisecrack caption - < cat.jpg")
    content = bytearray()
    while chunk := sys.stdin.buffer.read(_CHUNK):
        content += chunk
        if len(content) > MAX_BYTES:
            raise WisecrackError(f"standard input is too large: the limit is {MAX_BYTES // 10**9} GB")
    if not content:
        raise WisecrackError("standard input is empty; it should hold one picture")
    path = Store(cache, "standard_input").path(hashlib.sha256(content).hexdigest()) / "stdin"
    if not path.is_file() or path.read_bytes() != content:
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path
