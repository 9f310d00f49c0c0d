"""An adapter's copy among the results, which is checked against its checksums before it is used."""

import json
import logging
import shutil
from contextlib import suppress
from pathlib import Path

from wisecrack.data.atomic import replacing
from wisecrack.data.folders import file_stamp
from wisecrack.data.memo import remembered
from wisecrack.data.store import Store, file_digest
from wisecrack.errors import WisecrackError

WEIGHTS_FILE, CONFIG_FILE = FILES = "adapter_model.safetensors", "adapter_config.json"
ORIGIN_FILE = "origin.json"
CHOOSER_FILE = "chooser.safetensors"

log = logging.getLogger(__name__)


def is_fully_tuned(adapter: Path) -> bool:
    return bool(json.loads((adapter / CONFIG_FILE).read_bytes()).get("tune") == "full")


def publish_adapter(cached: Path, published: Path, cache: Path) -> None:
    """Copy an adapter out of the cache, with a record of its checksums and of its place there."""
    origin = {"in_cache": cached.relative_to(cache).as_posix(), "sha256": _digests(cached, cache)}
    with replacing(published / ORIGIN_FILE) as draft:
        draft.write_text(json.dumps(origin), encoding="utf-8")
    _copy(cached, published)


def checked_digests(published: Path, cache: Path) -> list[str]:
    """Those of an adapter's files. Damaged files are restored from the cache, or else removed."""
    if not (published / ORIGIN_FILE).exists():  # published without one, or not by us
        return _digests(published, cache)
    with suppress(FileNotFoundError, KeyError, TypeError, ValueError):
        origin = json.loads((published / ORIGIN_FILE).read_bytes())
        cached, expected = cache / origin["in_cache"], list(origin["sha256"])
        with suppress(FileNotFoundError):
            if _digests(published, cache) == expected:
                return expected
        if _digests(cached, cache) == expected:
            log.warning("the adapter in %s was damaged, and is restored from the cache", published)
            _copy(cached, published)
            return expected
    for name in FILES:
        (published / name).unlink(missing_ok=True)
    raise WisecrackError(
        f"the adapter in {published} was damaged and has been removed; run again to remake it"
    )


def _digests(adapter: Path, cache: Path) -> list[str]:
    """A fully tuned model is tens of gigabytes, which each job would otherwise read twice."""
    return remembered(
        Store(cache, "checkpoints"),
        [adapter.absolute() / name for name in FILES],
        lambda path: [str(path), file_stamp(path)],
        lambda paths: map(file_digest, paths),
        unit="file",
    )


def _copy(cached: Path, published: Path) -> None:
    """Only large weights are linked, because hard links share the time stamp that Snakemake goes by."""
    for name in FILES:
        with replacing(published / name) as draft:
            if name == WEIGHTS_FILE and is_fully_tuned(cached):
                with suppress(OSError):  # the cache may be on another file system
                    draft.hardlink_to(cached / name)
            if not draft.exists():
                shutil.copyfile(cached / name, draft)
