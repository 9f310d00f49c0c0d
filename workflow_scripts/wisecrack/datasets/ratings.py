"""The crowd's ratings of New Yorker captions, from the repository nextml/caption-contest-data-api."""

import re
import zipfile
from collections import defaultdict
from pathlib import Path, PurePosixPath

import polars as pl

from wisecrack.datasets.files import MOST_BYTES, check_zip, file_name, open_dataset, reading_archive
from wisecrack.datasets.hub import save_picture
from wisecrack.datasets.settings import Sources
from wisecrack.errors import WisecrackError

# Their ratings are corrupt, their captions or picture are another contest's, or the picture has a caption.
FAULTY = frozenset({559, 591, 592, 599, 600, 607, 644, 647, 656, 657, 666})

# A file whose name ends in "original" rates originality, not humour.
_TABLE = re.compile(r"(?:.*/)?contests/summaries/(\d{1,6})[-_][^/]*(?<!original)\.csv")
_PICTURE = re.compile(r"(?:.*/)?contests/info/(?:.*/)?(\d{1,6})/\1\.jpg")


def fetch_ratings(sources: Sources) -> pl.DataFrame:
    """One row (image_id, path, caption, score) for each caption of each sound contest."""
    with open_dataset("ratings", sources) as dataset:
        remote = sources.ratings.archive
        archive = dataset.file(file_name(remote.address), remote, check_zip)
        with reading_archive(archive, pl.exceptions.PolarsError), zipfile.ZipFile(archive) as files:
            contests = _contests(files, dataset.downloads / "pictures")
    if all(contest.is_empty() for contest in contests):
        raise WisecrackError(f"{archive} holds no contest with both ratings and a picture")
    return pl.concat(contests)


def _contests(files: zipfile.ZipFile, folder: Path) -> list[pl.DataFrame]:
    tables, pictures = _by_contest(files, _TABLE), _by_contest(files, _PICTURE)
    chosen = {
        number: (max(tables[number], key=_trust), pictures[number][0])
        for number in sorted(tables.keys() & pictures.keys() - FAULTY)
    }
    if sum(member.file_size for pair in chosen.values() for member in pair) > MOST_BYTES:
        raise zipfile.BadZipFile(f"it unpacks to more than {MOST_BYTES:,} bytes")
    contests = []
    for number, (table, picture) in chosen.items():
        path = folder / f"{number}.jpg"
        save_picture(path, files.read(picture))
        rows = pl.read_csv(files.read(table), infer_schema=False, encoding="utf8-lossy")
        contests.append(
            rows.select(
                image_id=pl.lit(path.name),
                path=pl.lit(str(path)),
                caption=pl.col("caption").str.strip_chars().replace("", None),
                score=pl.col("score").cast(pl.Float64).fill_nan(None),
            ).drop_nulls()
        )
    return contests


def _by_contest(files: zipfile.ZipFile, pattern: re.Pattern[str]) -> dict[int, list[zipfile.ZipInfo]]:
    members = defaultdict(list)
    for member in files.infolist():
        if match := pattern.fullmatch(member.filename):
            members[int(match[1])].append(member)
    return members


def _trust(table: zipfile.ZipInfo) -> tuple[bool, int]:
    """Round-robin voting gave the best captions as few votes as the worst. A second round has few rows."""
    return "RoundRobin" not in PurePosixPath(table.filename).name, table.file_size
