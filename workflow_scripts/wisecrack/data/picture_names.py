"""Which picture a person means by the name that they typed in a table."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")


def match_names(names: Iterable[str], pictures: Mapping[str, Path]) -> dict[str, str]:
    """Map each name that can mean only one picture to its id. The closest spelling decides."""
    meanings = {name: [name] if name in pictures else [] for name in names}
    for ignore_case in (False, True):
        if unknown := [name for name, ids in meanings.items() if not ids]:
            index = _Index(pictures, ignore_case)
            meanings.update((name, index.meanings(name)) for name in unknown)
    return {name: ids[0] for name, ids in meanings.items() if len(ids) == 1}


class _Index:
    """The pictures by their ids, with differences of slashes and Unicode form taken out."""

    def __init__(self, pictures: Mapping[str, Path], ignore_case: bool) -> None:
        self._pictures = pictures
        self._ignore_case = ignore_case
        self._ids: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for image_id in pictures:
            self._ids[self._parts(image_id)].append(image_id)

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
        typed, actual = self._parts(name), self._parts(str(picture))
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
