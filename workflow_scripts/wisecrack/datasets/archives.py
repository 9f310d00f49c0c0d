"""Models that come as an archive or as one file of weights, from an address or from this machine."""

import shutil
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from wisecrack.data.store import Store, file_digest
from wisecrack.datasets.files import file_name, is_address, local_file, reading_archive
from wisecrack.datasets.transfer import GoneError
from wisecrack.errors import WisecrackError

# Told apart by name, since a file that torch saved is a zip archive too.
WEIGHTS = (".pt", ".pth", ".bin", ".safetensors")
MOST_BYTES = 30_000_000_000  # A model of 13 billion weights in 16 bits fits.
MOST_FILES = 10_000

_NO_ARCHIVE = f"neither a zip or tar archive, nor named like weights ({', '.join(WEIGHTS)})"


def local_model(source: str, cache: Path) -> str:
    """The folder or weights file that `source` leads to. A folder or a hub id comes back as it is."""
    if not is_address(source) and not Path(source).expanduser().is_file():
        return source
    if (file_name(source) if is_address(source) else source).endswith(WEIGHTS):
        return str(local_file(source, cache, MOST_BYTES, lambda path: None))
    unpacked = _unpacked(local_file(source, cache, MOST_BYTES, _check_archive), cache)
    return str(_model_folder(unpacked, source))


def _check_archive(path: Path) -> None:
    if not tarfile.is_tarfile(path) and not zipfile.is_zipfile(path):
        raise GoneError(_NO_ARCHIVE)


def _unpacked(archive: Path, cache: Path) -> Path:
    """Unpacked once for each content, and whole or not at all."""
    home = Store(cache.absolute(), "unpacked").path(file_digest(archive))
    # A flat archive's model takes this folder's name.
    folder, draft = home / file_name(archive.name), home / ".draft"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".lock"):
        if not folder.is_dir():
            shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
            try:
                with reading_archive(archive):
                    _check_archive(archive)
                    _unpack(archive, draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def _unpack(archive: Path, folder: Path) -> None:
    """Only plain files come out, so there is never a link to follow out of `folder`."""
    folder.mkdir()
    # Tar first: one that ends with torch's weights also passes for a zip archive.
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for member in _checked((m.name, m.size, m) for m in tar if m.isfile()):
                tar.extract(member, folder, set_attrs=False)
            while tar.fileobj.read(2**20):  # gzip's checksum comes after the last file
                pass
    else:
        with zipfile.ZipFile(archive) as files:
            files.extractall(folder, _checked((m.filename, m.file_size, m) for m in files.infolist()))


def _checked[Member](members: Iterable[tuple[str, int, Member]]) -> Iterator[Member]:
    total = 0
    for count, (name, size, member) in enumerate(members, 1):
        total += size  # neither library reads past the size that is declared
        if total > MOST_BYTES or count > MOST_FILES:
            raise GoneError(f"more than {MOST_BYTES:,} bytes or {MOST_FILES:,} files")
        if name.startswith("/") or ".." in name.split("/"):
            raise GoneError(f"{name!r} would land outside its folder")
        yield member


def _model_folder(unpacked: Path, source: str) -> Path:
    """The outermost model: those inside it are snapshots from its training."""
    folders = {config.parent for config in unpacked.rglob("config.json")}
    outermost = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
    if not outermost:
        raise WisecrackError(
            f"{source} holds no config.json; if it is a file of weights, name it so, as in ADDRESS#model.pt"
        )
    if len(outermost) > 1:
        raise WisecrackError(f"{source} holds several models; set source to one of the folders in {unpacked}")
    return outermost[0]
