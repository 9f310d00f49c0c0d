"""Finding the pictures under some paths. The Snakefile imports this, so it uses the standard library only."""

import hashlib
import os
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from wisecrack.data.formats import DEVELOPED, EXTENSIONS, RAW, decodable, foreign_by_name
from wisecrack.errors import WisecrackError

# Folders of thumbnails, forks and deleted files that macOS, Windows, Linux and file servers leave about.
_LITTER = {
    *("__macosx", "$recycle.bin", "recycler", "system volume information", "lost+found"),
    *("@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot"),
}
# The packages of Photos, iPhoto, Aperture, Lightroom and Capture One: thumbnails, but for one folder.
_LIBRARIES = (
    *(".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary"),
    *(".lrdata", ".lrlibrary", ".cocatalog"),
)
_ORIGINALS = ("originals", "masters")
# iCloud leaves this in a file's place. Newer versions of macOS keep the name, and flag the file as dataless.
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud")
_DATALESS = 0x40000000
GIT_LFS_POINTER = b"version https://"
NOT_DOWNLOADED = "not downloaded: only a placeholder is on this disk"


def find_pictures(paths: Sequence[Path], skip: Sequence[Path] = ()) -> dict[str, Path]:
    """Map each picture's id to its absolute path, in the order of the ids.

    In a single folder the id is the path within it. With several paths it starts with the name that was
    given, and with as many of that name's parents as it takes to tell two pictures apart.
    """
    skipped = {folder.resolve() for folder in skip}
    roots = list(dict.fromkeys(_absolute(path) for path in paths))
    if len(roots) == 1 and roots[0].is_dir():
        found = {name: roots[0] / name for name in _walk(roots[0], skipped)}
    else:
        found = _name_apart(roots, skipped)
    if not found:
        raise WisecrackError(f"no pictures in {', '.join(printable(path) for path in paths)}")
    return dict(sorted((printable(name), path) for name, path in _without_raw_twins(found).items()))


def files_within(folder: Path, endings: tuple[str, ...]) -> set[str]:
    """The POSIX paths of such files, in all the places where pictures are looked for."""
    return set(_walk(folder, set(), endings))


def is_placeholder(path: Path) -> bool:
    """Whether a cloud drive has left only the file's name here. Opening it would start a download."""
    try:
        return bool(getattr(path.stat(), "st_flags", 0) & _DATALESS)
    except OSError:
        return os.path.lexists(path.parent / f".{path.name}.icloud")


def listing_digest(pictures: dict[str, Path]) -> str:
    """A digest that changes when a picture is added, removed, moved or changed. It opens no file."""
    entries = (f"{image_id}\0{path}\0{file_stamp(path)}\0" for image_id, path in sorted(pictures.items()))
    # Installing an extra makes pictures of files that had failed.
    return hashlib.sha256(os.fsencode("".join([*entries, *decodable()]))).hexdigest()


def file_stamp(path: Path) -> str:
    """What `stat` says of a file's version. The change time shows a `chmod`, and a copy that kept dates."""
    try:
        status = path.stat()
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def printable(name: str | Path) -> str:
    """The name with any bytes that are not UTF-8 spelt out, so that tables and terminals take it."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _without_raw_twins(found: dict[str, Path]) -> dict[str, Path]:
    """A camera that saves both RAW and JPEG has taken one photo."""
    raw = {name: path for name, path in found.items() if foreign_by_name(name) == RAW}
    if not raw:
        return found
    developed = {
        (each.parent, each.stem.lower()) for each in found.values() if each.suffix.lower() in DEVELOPED
    }
    twins = {name for name, path in raw.items() if (path.parent, path.stem.lower()) in developed}
    return {name: path for name, path in found.items() if name not in twins}


def _absolute(path: Path) -> Path:
    try:
        # A shell's `*.jpg` may bring a broken link, which is a failed row like any other bad file.
        path.stat(follow_symlinks=not path.name.lower().endswith(EXTENSIONS))
    except OSError as error:
        raise WisecrackError(f"cannot read {printable(path)}: {error.strerror}") from error
    # Links keep the names that the user knows them by, unless `..` makes it matter where they lead.
    return path.resolve() if ".." in path.parts else path.absolute()


def _walk(root: Path, skipped: set[Path], endings: tuple[str, ...] = EXTENSIONS) -> Iterator[str]:
    """Yield the POSIX paths of the pictures within `root`, entering each real folder once."""
    seen = skipped | set(root.resolve().parents)
    seen.discard(root.resolve())
    pending = deque([(root, "")])
    while pending:
        folder, prefix = pending.popleft()
        real = folder.resolve()
        if real in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            if not prefix:
                raise WisecrackError(f"cannot read {printable(root)}: {error.strerror}") from error
            yield prefix.removesuffix("/")  # As a failed row, it tells the user what was left out.
            continue
        if real.name.lower().endswith(_LIBRARIES):
            entries = [entry for entry in entries if entry.name.lower() in _ORIGINALS]
        for entry in entries:
            name = entry.name.lower()
            stub = _ICLOUD_STUB.fullmatch(entry.name)
            if stub and stub[1].lower().endswith(endings):
                yield prefix + stub[1]
            if name.startswith(".") or name in _LITTER:
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.appendleft((folder / entry.name, f"{prefix}{entry.name}/"))
            elif entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112 - never raises
                # Links wait until last, so that a folder with two names goes by its own.
                pending.append((folder / entry.name, f"{prefix}{entry.name}/"))
            elif name.endswith(endings) and (entry.is_symlink() or entry.is_file()):
                yield prefix + entry.name


def _name_apart(roots: list[Path], skipped: set[Path]) -> dict[str, Path]:
    root_of: dict[Path, Path] = {}
    for root in roots:
        paths = [root / name for name in _walk(root, skipped)] if root.is_dir() else [root]
        for path in paths:
            root_of.setdefault(path, root)

    first_part = {root: len(root.parts) - 1 for root in roots}
    while True:
        names = {path: "/".join(path.parts[max(1, first_part[root]) :]) for path, root in root_of.items()}
        uses = Counter(names.values())
        clashing = {root_of[path] for path, name in names.items() if uses[name] > 1}
        if not any(first_part[root] > 1 for root in clashing):
            return {name: path for path, name in names.items()}
        for root in clashing:
            first_part[root] -= 1
