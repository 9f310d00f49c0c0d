"""Which picture a person means by the name that they typed in a table."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path, PurePosixPath

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
_COCO_STEM = re.compile(r"(?:COCO_[a-z]+\d{4}_)?([0-9]{1,18})")


def match_names(
    names: Iterable[str], pictures: Mapping[str, Path], base: Path | None = None
) -> dict[str, str]:
    """Map each name that can mean only one picture to its id. The closest spelling decides.

    A name may lack its extension, or be a COCO id. One that leads from `base` to a picture means that one.
    """
    meanings: dict[str, list[str]] = {name: [] for name in names}
    for meanings_of in _readings(pictures, base):
        meanings.update((name, meanings_of(name)) for name, ids in meanings.items() if not ids)
        if all(meanings.values()):
            break
    # A caller may know one file by several ids.
    return {name: ids[0] for name, ids in meanings.items() if len({pictures[each] for each in ids}) == 1}


def coco_number(name: str) -> int | None:
    """The id that COCO gives a file of this name, such as 139 for `000000000139.jpg`."""
    found = _COCO_STEM.fullmatch(PurePosixPath(name).stem)
    return int(found[1]) if found else None


def _readings(pictures: Mapping[str, Path], base: Path | None) -> Iterator[Callable[[str], list[str]]]:
    """Ways from a name to the ids that it may mean, the surest first. Each is built only if it is needed."""
    if base:
        yield _from_folder(base, pictures)
    yield lambda name: [name] if name in pictures else []
    for ignore_extension, ignore_case in product((False, True), repeat=2):
        yield _Index(pictures, ignore_case, ignore_extension).meanings
    numbers = {image_id: coco_number(image_id) for image_id in pictures}
    numbered = _grouped((str(number), image_id) for image_id, number in numbers.items() if number is not None)
    yield lambda name: numbered.get(name.removesuffix(".0"), [])  # as pandas may write a whole number


def _from_folder(base: Path, pictures: Mapping[str, Path]) -> Callable[[str], list[str]]:
    real = cache(os.path.realpath)  # of folders only: a link to a file is a picture of its own
    by_name = _grouped(((real(path.parent), path.name), each) for each, path in pictures.items())
    by_stem = _grouped(((real(path.parent), path.stem), each) for each, path in pictures.items())

    def meanings(name: str) -> list[str]:
        path = base / name.replace("\0", "")
        place = real(path.parent), path.name
        return by_name.get(place) or by_stem.get(place, [])

    return meanings


def _grouped(pairs: Iterable[tuple[Hashable, str]]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for key, image_id in pairs:
        groups[key].append(image_id)
    return groups


class _Index:
    """The pictures by their ids, with differences of slashes and Unicode form taken out."""

    def __init__(self, pictures: Mapping[str, Path], ignore_case: bool, ignore_extension: bool) -> None:
        self._pictures = pictures
        self._trimmed = (lambda name: posixpath.splitext(name)[0]) if ignore_extension else str
        self._ignore_case = ignore_case
        self._ids = _grouped((self._parts(self._trimmed(image_id)), image_id) for image_id in pictures)

    def meanings(self, name: str) -> list[str]:
        """The ids that the name spells, or else those that it ends with after naming their folder."""
        typed = self._parts(name)
        return self._ids.get(typed) or [
            image_id
            for start in range(1, len(typed))
            for image_id in self._ids.get(typed[start:], ())
            if self._leads_to(self._pictures[image_id], name, id_length=len(typed) - start)
        ]

    def _leads_to(self, picture: Path, name: str, id_length: int) -> bool:
        typed, actual = self._parts(name), self._parts(self._trimmed(str(picture)))
        if actual[-len(typed) :] == typed:
            return True
        if not _ABSOLUTE.match(name):
            return False
        try:
            return picture.samefile(name)
        except (OSError, ValueError):  # A path from another computer, where the folder had the same name.
            return actual[-id_length - 1 :] == typed[-id_length - 1 :]

    def _parts(self, name: str) -> tuple[str, ...]:
        name = unicodedata.normalize("NFC", name.casefold() if self._ignore_case else name)
        parts = posixpath.normpath(name.replace("\\", "/")).split("/")
        return tuple(part.strip() for part in parts if part not in ("", ".."))
