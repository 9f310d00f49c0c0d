"""Pictures that each have their own address, where some addresses are dead.

Which pictures are chosen must not depend on the network's mood. So a link counts as dead only on evidence,
that verdict is kept, and a link that is merely out of reach stops the run.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from wisecrack.data.pictures import UnreadablePictureError, checked_size
from wisecrack.datasets.files import DatasetFiles
from wisecrack.datasets.likeness import threads, thumbnail
from wisecrack.datasets.transfer import Expected, GoneError, RefusedError, TransferError, TransientError
from wisecrack.errors import PictureError, WisecrackError
from wisecrack.progress import progress_bar

log = logging.getLogger(__name__)

# No separator, drive, control character or leading dot, and short enough for any file system.
FILE_NAME = r"^[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,199}$"
MOST_PICTURE_BYTES = 50_000_000
_ROUND = 512
_MOST_IN_DOUBT = 32


@dataclass(frozen=True)
class Link:
    name: str  # matches FILE_NAME
    address: str | None

    @property
    def host(self) -> str:
        return (self.address or "").partition("//")[2].partition("/")[0]


@dataclass(frozen=True)
class _Found:
    path: Path
    levels: np.ndarray
    just_downloaded: bool


class LinkedPictures:
    def __init__(self, dataset: DatasetFiles, filled_folders: list[Path], cache: Path) -> None:
        self._dataset, self._filled_folders, self._cache = dataset, filled_folders, cache
        self._list = dataset.downloads / "dead_links.txt"
        self._dead = set(self._list.read_text("utf-8").split("\n")) if self._list.is_file() else set()
        self._in_doubt: defaultdict[str, list[tuple[Link, TransferError]]] = defaultdict(list)  # by host
        self._skipped = 0

    def take(
        self, links: Iterable[Link], count: int, accept: Callable[[np.ndarray], bool] = lambda levels: True
    ) -> dict[str, Path]:
        """The first `count` pictures that can be had and whose thumbnails `accept` takes, by name."""
        queue, taken = iter(links), dict[str, Path]()
        with threads(self._dataset.sources.connections) as pool, progress_bar(count) as bar:
            while batch := list(islice(queue, min(count - len(taken), _ROUND))):
                for link, outcome in zip(batch, pool.map(self._get, batch), strict=True):
                    self._judge(link, outcome)
                    if isinstance(outcome, _Found) and accept(outcome.levels):
                        taken[link.name] = outcome.path
                        bar.update()
        self._stop_if_in_doubt(tolerated=0)
        return taken

    def warn_of_dead_links(self) -> None:
        if self._skipped:
            log.warning(
                "%s: skipped %d picture(s) with %s", self._dataset.name, self._skipped, self.dead_links
            )

    @property
    def dead_links(self) -> str:
        return f"a dead link or none (to try the links again, delete {self._list})"

    def _get(self, link: Link) -> _Found | TransferError:
        target = self._dataset.downloads / "pictures" / link.name
        for path in (*(folder / link.name for folder in self._filled_folders), target):
            if (levels := thumbnail(path, self._cache)) is not None:
                return _Found(path, levels, just_downloaded=False)
        if not link.address or link.address in self._dead:
            return GoneError("known to be dead")
        if not link.address.lower().startswith(("http://", "https://")):
            return GoneError("not a web address")
        try:
            self._dataset.downloader.download(
                link.address, target, Expected(MOST_PICTURE_BYTES, _check_picture)
            )
        except TransferError as error:
            return error
        levels = thumbnail(target, self._cache)
        return GoneError("not a picture") if levels is None else _Found(target, levels, just_downloaded=True)

    def _judge(self, link: Link, outcome: _Found | TransferError) -> None:
        if isinstance(outcome, _Found):
            if outcome.just_downloaded:
                self._settle_refusals(link.host)
        elif isinstance(outcome, GoneError) or self._dataset.sources.skip_unreachable:
            self._give_up(link)
        else:
            self._in_doubt[link.host].append((link, outcome))
            self._stop_if_in_doubt(tolerated=_MOST_IN_DOUBT)

    def _settle_refusals(self, host: str) -> None:
        """A host that serves a later link is not blocking us, so what it refused it has removed."""
        for link, fault in self._in_doubt.pop(host, []):
            if isinstance(fault, RefusedError):
                self._give_up(link)
            else:
                self._in_doubt[host].append((link, fault))

    def _give_up(self, link: Link) -> None:
        self._skipped += 1
        if link.address and link.address.isprintable() and link.address not in self._dead:
            self._dead.add(link.address)
            with self._list.open("a", encoding="utf-8") as file:
                file.write(f"{link.address}\n")

    def _stop_if_in_doubt(self, tolerated: int) -> None:
        doubts = [doubt for of_host in self._in_doubt.values() for doubt in of_host]
        if len(doubts) > tolerated:
            link, fault = doubts[0]
            raise WisecrackError(
                f"cannot reach {len(doubts)} picture(s) of {self._dataset.name}, such as {link.address} "
                f"({fault}); run again later, save it as {self._dataset.downloads / 'pictures' / link.name}, "
                "or set datasets.skip_unreachable to go on without them"
            )


def _check_picture(path: Path) -> None:
    try:
        checked_size(path)
    except UnreadablePictureError as error:
        raise TransientError(str(error)) from error
    except PictureError as error:
        # Not proof of a dead link: a block may come as plain text, and a reply with no length may be cut.
        raise RefusedError(str(error)) from error
