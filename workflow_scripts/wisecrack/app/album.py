"""The app's pictures, and all that was written and chosen for them. Each has a folder of its own."""

import hashlib
import logging
import re
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Literal

from filelock import FileLock, Timeout
from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from wisecrack.captioning.drawing import encoded
from wisecrack.data.atomic import replacing
from wisecrack.data.pictures import load_image
from wisecrack.data.store import digest
from wisecrack.errors import PictureError, WisecrackError

Style = Literal["humor", "sarcasm"]
Layout = Literal["below", "meme"]
MOST_PICTURES = 500
SIDES = {"preview": 1400, "thumbnail": 160}
ENTRY = "entry.json"
_SUFFIX = re.compile(r"\.[a-z0-9]{1,5}")

log = logging.getLogger(__name__)


class GoneError(WisecrackError):
    """The picture was removed, perhaps in another tab."""


class Line(BaseModel):
    text: str
    written: str  # by the model, before any edit
    style: Style
    round: int
    steps: dict[str, str]
    starred: bool = False


class Notes(BaseModel):
    """What one style's captions of a picture are written from."""

    seen: dict[str, str] = {}  # the models' text for each step
    own: str = ""  # the user's text for the first of them
    takes: dict[str, int] = {}  # how often each brief was written from
    problem: str = ""


class Entry(BaseModel):
    id: str
    name: str
    file: str
    added: float = Field(default_factory=time.time)
    style: Style = "humor"
    layout: Layout = "below"
    context: str = ""
    notes: dict[Style, Notes] = {"humor": Notes(), "sarcasm": Notes()}
    captions: list[Line] = []
    chosen: int | None = None

    def brief(self, style: Style) -> str:
        """A name for all that the user has told the writer."""
        return digest([self.notes[style].own.strip(), self.context.strip()])[:16]


class Album:
    """An entry is replaced and never changed in place, so a reader needs no lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entries: dict[str, Entry] = {}
        self._writing = threading.RLock()
        self.version = ""

    @contextmanager
    def opened(self) -> Iterator[None]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self._folder / "lock").acquire(blocking=False)
        except Timeout:
            raise WisecrackError(f"another app is using {self._folder}; stop it, or give --folder") from None
        with lock:
            for path in self._folder.glob(f"*/{ENTRY}"):
                try:
                    self._entries[path.parent.name] = Entry.model_validate_json(path.read_bytes())
                except ValidationError:
                    log.warning("Warning: %s is damaged, so its picture is left out", path)
            self.touch()
            yield

    def touch(self) -> None:
        """Tells the pages that there is news."""
        self.version = secrets.token_hex(8)

    def __contains__(self, picture: str) -> bool:
        return picture in self._entries

    def __getitem__(self, picture: str) -> Entry:
        if entry := self._entries.get(picture):
            return entry
        raise GoneError("that picture has been removed")

    def newest_first(self) -> list[Entry]:
        return sorted(self._entries.copy().values(), key=lambda entry: -entry.added)

    def original(self, picture: str) -> Path:
        return self._folder / picture / self[picture].file

    def smaller(self, picture: str, kind: str) -> Path:
        return self.original(picture).with_name(f"{kind}.jpg")

    def add(self, name: str, content: bytes) -> tuple[str, bool]:
        """The picture's id, and whether it is new. The cache knows it by its bytes, so they are kept."""
        picture = hashlib.sha256(content).hexdigest()[:24]
        suffix = PurePath(name).suffix.lower()
        entry = Entry(id=picture, name=name, file=f"original{suffix * bool(_SUFFIX.fullmatch(suffix))}")
        with self._writing:
            if picture in self:
                return picture, False
            if len(self._entries) >= MOST_PICTURES:
                raise WisecrackError(f"the app holds {MOST_PICTURES} pictures already; remove some")
            folder = self._folder / picture
            if (folder / ENTRY).exists():  # a damaged one, which may yet be worth reading
                folder.rename(folder.with_name(f"{picture}-damaged-{secrets.token_hex(4)}"))
            try:
                _write(folder / entry.file, content)
                image = load_image(folder / entry.file, max(SIDES.values()))
                for kind, side in SIDES.items():
                    image.thumbnail((side, side), Image.Resampling.LANCZOS)
                    _write(folder / f"{kind}.jpg", encoded(image, "JPEG"))
                self._store(entry)
            except PictureError, OSError:
                shutil.rmtree(folder, ignore_errors=True)
                raise
        return picture, True

    @contextmanager
    def changing(self, picture: str) -> Iterator[Entry]:
        """A copy to change, which counts once it is on the disk."""
        with self._writing:
            yield (entry := self[picture].model_copy(deep=True))
            self._store(entry)

    def remove(self, picture: str) -> None:
        with self._writing:
            shutil.rmtree(self.original(picture).parent)
            del self._entries[picture]
            self.touch()

    def _store(self, entry: Entry) -> None:
        _write(self._folder / entry.id / ENTRY, entry.model_dump_json(indent=1).encode())
        self._entries[entry.id] = entry
        self.touch()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
