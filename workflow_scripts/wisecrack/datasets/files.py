"""One source's files: in the folder that the user filled, or else downloaded once."""

import errno
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filelock import FileLock

from wisecrack.data.atomic import replacing
from wisecrack.data.store import Store
from wisecrack.datasets.drive import file_address
from wisecrack.datasets.settings import Remote, Sources
from wisecrack.datasets.transfer import Downloader, Expected, GoneError, TransferError
from wisecrack.errors import WisecrackError
from wisecrack.progress import progress_bar
from wisecrack.validation import first_fault

MOST_BYTES = 2_000_000_000  # Four times a shard on the Hub, the largest file of any source.
# zipfile raises RuntimeError for a password and for a method that it does not know.
_ARCHIVE_FAULTS = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
)


@dataclass(frozen=True)
class DatasetFiles:
    name: str
    sources: Sources
    downloads: Path
    filled: Path | None
    downloader: Downloader

    def find(self, pattern: str) -> list[Path]:
        """Matches in the user's folder, at most two folders down, since archives unpack into their own."""
        for depth in range(3):
            if self.filled and (found := sorted(self.filled.glob("*/" * depth + pattern))):
                return found
        return []

    def lacks(self, what: str) -> WisecrackError:
        return WisecrackError(
            f"{self.filled} has no {what}; put it there, or remove datasets.{self.name}.folder to download it"
        )

    def file(self, name: str, remote: Remote, check: Callable[[Path], object]) -> Path:
        if not self.filled:
            return self.download(self.downloads / name, remote, check)
        if found := self.find(name):
            return found[0]
        raise self.lacks(name)

    def unpacked(self, name: str, archive: Remote) -> Path:
        """The file `name` from a zip archive. The user's folder may hold either."""
        target = self.downloads / name
        archive_name = PurePosixPath(archive.address.partition("?")[0]).name
        if found := self.find(name):
            return found[0]
        if self.filled and not self.find(archive_name):
            raise self.lacks(f"{name} or {archive_name}")
        if self.filled or not target.is_file():
            _unpack(self.file(archive_name, archive, check_zip), target)
        return target

    def download(
        self, target: Path, remote: Remote, check: Callable[[Path], object], most_bytes: int = MOST_BYTES
    ) -> Path:
        if target.is_file():
            return target
        try:
            address = file_address(remote.address, target.name, self.sources.timeout)
            with progress_bar(0, "B") as bar:
                bar.unit_scale = True

                def show(done: int, total: int) -> None:
                    bar.total = total
                    bar.update(done - bar.n)

                self.downloader.download(address, target, Expected(most_bytes, check, remote.sha256), show)
        except TransferError as error:
            raise WisecrackError(
                f"cannot download {target.name} from {remote.address} ({error}); run again later, "
                f"or get the file another way and save it as {target}"
            ) from error
        return target


def open_dataset(name: str, sources: Sources) -> AbstractContextManager[DatasetFiles]:
    return _open(name, sources, sources.folder.absolute() / name, getattr(sources, name).folder)


def local_file(source: str, cache: Path, most_bytes: int, check: Callable[[Path], object]) -> Path:
    """A path stays as it is, and an address is downloaded into the cache, once."""
    if not is_address(source):
        return Path(source).expanduser().absolute()
    downloads = Store(cache.absolute(), "downloads").path(source)
    with _open("downloads", Sources(), downloads, None) as dataset:
        return dataset.download(downloads / file_name(source), Remote(address=source), check, most_bytes)


def is_address(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def file_name(address: str) -> str:
    """What follows a `#` names the file, for an address that does not, such as Google Drive's."""
    location, _, named = address.partition("#")
    name = PurePosixPath(named or location.partition("?")[0]).name
    return re.sub(r"^\.|[^\w.-]", "_", name[-100:], flags=re.ASCII) or "download"


@contextmanager
def _open(name: str, sources: Sources, downloads: Path, filled: Path | None) -> Iterator[DatasetFiles]:
    downloads.mkdir(parents=True, exist_ok=True)
    # Runs that share the folder would otherwise append to the same half-finished file.
    with FileLock(downloads / ".lock"), closing(Downloader(sources)) as downloader:
        yield DatasetFiles(name, sources, downloads, filled and filled.absolute(), downloader)


def check_zip(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        raise GoneError("not a zip archive")


@contextmanager
def reading_archive(archive: Path, *other_faults: type[Exception]) -> Iterator[None]:
    faults: tuple[type[Exception], ...] = (GoneError, *_ARCHIVE_FAULTS, *other_faults)
    try:
        yield
    except faults as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # no fault of the archive
        raise WisecrackError(
            f"cannot unpack {archive} ({first_fault(error)}); delete or replace it"
        ) from error


def _unpack(archive: Path, target: Path) -> None:
    """Only the one file comes out, under our own name, so no path in the archive is ever followed."""
    with reading_archive(archive), zipfile.ZipFile(archive) as files:
        member = next((m for m in files.infolist() if PurePosixPath(m.filename).name == target.name), None)
        if member is None:
            raise WisecrackError(f"{archive} holds no {target.name}")
        if member.file_size > MOST_BYTES:  # zipfile never reads past the size that is declared
            raise WisecrackError(f"{target.name} in {archive} is larger than {MOST_BYTES:,} bytes")
        with files.open(member) as packed, replacing(target) as draft, draft.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
