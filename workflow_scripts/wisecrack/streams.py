"""Standard output on terminals that are not UTF-8."""

import io
import sys


def escape_what_cannot_be_printed() -> None:
    """As Python does on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
