"""Faults of a file that cost no pixel, which viewers pass over and Pillow does not."""

import io
import re
import zlib

from PIL import Image

_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, 0xD9
_SCAN_HEADER_LENGTHS = (8, 10, 12, 14)
_PNG_SIGNATURE_BYTES = 8


def with_end_marker(jpeg: bytes) -> bytes:
    """The JPEG with the end marker that some phones leave out. Raises ValueError if it lacks pixels too."""
    end = _unmarked_end(jpeg)
    if end is None:
        return jpeg
    # An interrupted download may leave zeros, which would decode. The last real byte can be one as well.
    scans = jpeg[: min(end, len(jpeg[:end].rstrip(b"\0")) + 1)]
    # The decoder makes up what is missing without a word. If nothing is, what follows cannot matter.
    if _checksum_when_followed_by(scans, b"\0") != _checksum_when_followed_by(scans, b"\xb6"):
        raise ValueError("the JPEG ends before its last pixel")
    return scans + b"\xff\xd9"


def without_faulty_metadata(png: bytes) -> bytes:
    """The PNG without the optional chunks that are cut short or fail their checksum."""
    chunks, start = [png[:_PNG_SIGNATURE_BYTES]], _PNG_SIGNATURE_BYTES
    while start < len(png) and png[start + 4 : start + 8].isalpha():
        end = start + 12 + int.from_bytes(png[start : start + 4])
        chunk, start = png[start:end], end
        if chunk[4:5].isupper() or zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]):
            chunks.append(chunk)
    return b"".join(chunks)


def _unmarked_end(jpeg: bytes) -> int | None:
    """Where the last scan's data stops, or None if an end marker stands there."""
    place, has_scan = 2, False
    while marker := _MARKER.search(jpeg, place):
        kind, length = marker[0][1], int.from_bytes(jpeg[marker.end() : marker.end() + 2])
        if kind == _END_OF_IMAGE:
            return None
        place = marker.end() + length
        if kind == _START_OF_SCAN and length in _SCAN_HEADER_LENGTHS:
            has_scan = True
        elif has_scan and not jpeg.startswith(b"\xff", place):  # No segment, but a trailer's bytes.
            return marker.start()
    return len(jpeg)


def _checksum_when_followed_by(scans: bytes, filler: bytes) -> int:
    # With each restart marker, in case the data stops just where one is due.
    tail = b"".join(filler * 64 + bytes([0xFF, marker]) for marker in [*range(0xD0, 0xD8), _END_OF_IMAGE])
    with Image.open(io.BytesIO(scans + tail), formats=["JPEG"]) as picture:
        return zlib.crc32(picture.tobytes())
