"""Checking and hashing picture files, each version of a file only once."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import PIL
from pydantic import TypeAdapter, ValidationError

from wisecrack.data import colours, decoders, formats, pictures, repairs
from wisecrack.data.atomic import replacing
from wisecrack.data.folders import file_stamp, printable
from wisecrack.errors import PictureError, WisecrackError

_THREADS = 4


@dataclass(frozen=True)
class Probe:
    """What one look at a file showed. It has a `reason` if the picture cannot be used."""

    sha256: str | None = None
    width: int | None = None
    height: int | None = None
    reason: str | None = None
    pixels: str | None = None


_Memo = dict[str, tuple[str, Probe]]  # A path, to the file's stamp and what it held then.
_MEMO = TypeAdapter(_Memo)


def probe_all(paths: Collection[Path], cache: Path, on_progress: Callable[[], object]) -> dict[Path, Probe]:
    """Probe each path, or recall the result from `cache`. Calls `on_progress` once a path, on this thread."""
    memos = _Memos(cache)
    probes: dict[Path, Probe] = {}
    stamps: dict[Path, str] = {}
    for path in paths:
        # Taken before reading, so that a file that is still being copied gets another look next time.
        stamp = file_stamp(path)
        if known := memos.recall(path, stamp):
            probes[path] = known
            on_progress()
        else:
            stamps[path] = stamp

    pool = ThreadPoolExecutor(_THREADS)
    try:
        for path, probe in zip(stamps, pool.map(_probe, stamps), strict=True):
            probes[path] = probe
            if probe.sha256:  # Without a hash the fault may pass, or shows at a glance.
                memos.remember(path, stamps[path], probe)
            on_progress()
    finally:
        pool.shutdown(cancel_futures=True)
        memos.save()
    return probes


def _probe(path: Path) -> Probe:
    if printable(path) != str(path):  # Later steps get the path from a table, which holds only UTF-8.
        return Probe(reason="its name is not UTF-8: rename it")
    sha256 = None
    try:
        content = pictures.read_picture_file(path)
        sha256 = hashlib.sha256(content).hexdigest()
        width, height, pixels = pictures.pixels_of(content, path.name)
    except pictures.UnreadablePictureError as error:
        return Probe(reason=str(error))
    except PictureError as error:
        return Probe(sha256, reason=str(error))
    return Probe(sha256, width, height, pixels=pixels)


class _Memos:
    """Earlier probes, in up to 256 files by folder, so that a run reads little of a cache that many share."""

    def __init__(self, cache: Path) -> None:
        # Another decoder may judge a file differently.
        modules = (pictures, colours, decoders, formats, repairs)
        decoder = b"".join(Path(str(module.__file__)).read_bytes() for module in modules)
        decoder += " ".join(version(formats.EXTRAS[kind][1]) for kind in formats.decodable()).encode()
        self._folder = cache / "pictures" / f"{PIL.__version__}-{hashlib.sha256(decoder).hexdigest()[:12]}"
        self._loaded: dict[str, _Memo] = {}
        self._new: defaultdict[str, _Memo] = defaultdict(dict)

    def recall(self, path: Path, stamp: str) -> Probe | None:
        name = self._name(path)
        if name not in self._loaded:
            self._loaded[name] = self._read(name)
        earlier = self._loaded[name].get(str(path))
        return earlier[1] if earlier and earlier[0] == stamp else None

    def remember(self, path: Path, stamp: str, probe: Probe) -> None:
        self._new[self._name(path)][str(path)] = (stamp, probe)

    def save(self) -> None:
        try:
            for name, new in self._new.items():
                with replacing(self._folder / name) as draft:
                    draft.write_bytes(_MEMO.dump_json(self._read(name) | new))
        except OSError as error:
            raise WisecrackError(f"cannot write to the cache at {self._folder}: {error.strerror}") from error

    def _read(self, name: str) -> _Memo:
        with suppress(OSError, ValidationError):
            return _MEMO.validate_json((self._folder / name).read_bytes())
        return {}

    @staticmethod
    def _name(path: Path) -> str:
        return f"{hashlib.sha256(bytes(path.parent)).hexdigest()[:2]}.json"
