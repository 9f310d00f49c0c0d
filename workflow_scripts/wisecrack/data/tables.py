"""Reading the tables that people bring, and writing CSV that is safe to open in a spreadsheet."""

import io
import logging
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import polars.selectors as cs

from wisecrack.data.atomic import replacing
from wisecrack.data.caption_folders import METADATA, caption_files
from wisecrack.data.caption_lists import is_token_file, listed_captions, numbered_lines, token_records
from wisecrack.data.delimited import (
    Header,
    LineError,
    Record,
    TableError,
    column_names,
    find_header,
    first_cells,
    read_rows,
)
from wisecrack.data.folders import GIT_LFS_POINTER, NOT_DOWNLOADED, is_placeholder
from wisecrack.data.headers import misspelt, reworded
from wisecrack.data.json_tables import json_records
from wisecrack.data.workbooks import Sheet, Unusable, read_sheets, workbook_records
from wisecrack.errors import WisecrackError

log = logging.getLogger(__name__)

MAX_TABLE_BYTES = 10**9
SPLITS = {"train": "train", "dev": "dev", "val": "dev", "validation": "dev", "test": "test"}

Content = str | pl.DataFrame | list[Sheet]

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_ZIP_START, _GZIP_START, _OLD_OFFICE_START = b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
# What a spreadsheet would run. Leading apostrophes count too, so that adding one can always be undone.
_FORMULA = r"('*\s*[=+\-@])"


def read_table(path: str | Path, required: Sequence[str], optional: Sequence[str] = ()) -> pl.DataFrame:
    """The wanted columns of a table in any format, or of a folder of captions, and `line` for messages.

    Every cell is text without outer spaces, or null. Rows with nothing in the wanted columns are dropped.
    """
    path = Path(path)
    with _faults_naming(path):
        if path.is_dir():
            return _from_folder(path, required, optional)
        return _table(path, _read(path), required, optional)


def read_captions(path: str | Path) -> list[str]:
    """The captions in a table with a `caption` column, or in a text with one on each line."""
    path = Path(path)
    with _faults_naming(path):
        if path.is_dir():
            return _from_folder(path, ["caption"], [])["caption"].to_list()
        content = _read(path)
        if isinstance(content, str) and _is_plain_list(path, content):
            return listed_captions(content)
        return _table(path, content, ["caption"], [])["caption"].to_list()


def read_sentences(path: Path) -> list[str]:
    """The lines of a text corpus, which may be far larger than a table."""
    with _faults_naming(path):
        sentences = [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    if not sentences or "\0" in sentences[0]:
        raise WisecrackError(f"{path} holds no sentence in UTF-8")
    return sentences


def write_csv(table: pl.DataFrame, path: str | Path) -> None:
    """Write a table atomically, with an apostrophe before any text that a spreadsheet would run."""
    text_columns = (cs.string(include_categorical=True) | cs.enum()).cast(pl.String)
    safe = table.with_columns(text_columns.str.replace(f"^{_FORMULA}", "'$1"))
    text = safe.rename(lambda name: re.sub(f"^{_FORMULA}", r"'\1", name)).write_csv()
    with replacing(Path(path)) as draft:
        # Excel needs the byte-order mark to read beyond ASCII, and other readers are happier without it.
        draft.write_text(text, encoding="ascii" if text.isascii() else "utf-8-sig", newline="")


@contextmanager
def _faults_naming(path: Path) -> Iterator[None]:
    try:
        yield
    except LineError as error:
        raise WisecrackError(f"{path}, {error}") from error
    except TableError as error:
        raise WisecrackError(f"{path} {error}") from error
    except UnicodeError as error:
        raise WisecrackError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    except OSError as error:
        raise WisecrackError(f"cannot read {path}: {error.strerror or error}") from error


def _read(path: Path) -> Content:
    if is_placeholder(path):
        raise TableError(f"is {NOT_DOWNLOADED}")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise WisecrackError(f"{path} is too large: the limit for a table is {MAX_TABLE_BYTES // 10**9} GB")
    data = path.read_bytes()
    if data.startswith(GIT_LFS_POINTER):
        raise TableError(f"is {NOT_DOWNLOADED}; run git lfs pull")
    if data.startswith(_GZIP_START):
        raise TableError("is compressed; unpack it first")
    if data.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
        try:
            return pl.read_parquet(io.BytesIO(data))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise WisecrackError(f"{path} is not a whole Parquet file") from error
    if data.startswith(_OLD_OFFICE_START):
        raise TableError("is an old .xls file, or has a password; save it as .xlsx without one")
    if data.startswith(_ZIP_START) or path.suffix.lower() == ".xlsx":
        return read_sheets(data, MAX_TABLE_BYTES)
    if b"\0" in data:
        raise TableError("holds NUL bytes, as UTF-16 files do; save it as CSV UTF-8")
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def _is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in _JSON_SUFFIXES or bool(_JSON_START.match(text))


def _is_plain_list(path: Path, text: str) -> bool:
    if path.suffix.lower() in (".csv", ".tsv") or _is_json(path, text) or is_token_file(text):
        return False
    header = find_header(text, ["caption"])
    if header is None:
        return True
    # A caption may look like a header. A real one has rows like it below, or else nothing above.
    *above, _, below = f"{text}\n".split("\n", header.line)
    if len(header.names) > 1:
        return header.separator not in below.lstrip("\n").partition("\n")[0]
    return bool("".join(above).strip())


def _table(path: Path, content: Content, required: Sequence[str], optional: Sequence[str]) -> pl.DataFrame:
    wanted = [*required, *optional]
    if isinstance(content, pl.DataFrame):
        table, headers = _from_parquet(path, content, required, wanted), [content.columns]
    elif isinstance(content, list):
        table, headers = _from_records(workbook_records(content, required, wanted), required, wanted)
        table = _without_guards(table)
    elif _is_json(path, content):
        table, headers = _from_records(json_records(content), required, wanted)
    elif is_token_file(content):
        table, headers = _from_records(token_records(content), required, wanted)
    elif header := find_header(content, required, optional):
        table, headers = _from_delimited(content, header, required, wanted), [header.names]
    else:
        table, headers = pl.DataFrame(), first_cells(content)
    return _checked(path, table, [column_names(names, required) for names in headers], required, optional)


def _from_folder(folder: Path, required: Sequence[str], optional: Sequence[str]) -> pl.DataFrame:
    """Pictures are named from the folder on. One within train/, test/ or the like is in that split."""
    files = caption_files(folder)
    if all(path.name in METADATA for path in files.values()):
        tables = []
        for name, path in files.items():
            table = read_table(path, required, optional)
            if "image" in table.columns and (within := posixpath.dirname(name)):
                table = table.with_columns(image=f"{within}/" + pl.col("image"))
            tables.append(table)
        table = pl.concat(tables)
    else:
        records = (record for name, path in files.items() for record in _sidecar_records(name, path))
        table = _checked(
            folder, *_from_records(records, required, [*required, *optional]), required, optional
        )
    if {"image", "split"} <= set(table.columns):
        top = pl.col("image").str.extract("^([^/]+)/").str.to_lowercase()
        table = table.with_columns(pl.col("split").fill_null(pl.when(top.is_in(list(SPLITS))).then(top)))
    return table


def _sidecar_records(picture: str, path: Path) -> list[Record]:
    with _faults_naming(path):
        if not isinstance(text := _read(path), str):
            raise TableError("is not plain text")
    return [Record(line, ("image", "caption"), [picture, caption]) for line, caption in numbered_lines(text)]


def _checked(
    path: Path,
    table: pl.DataFrame,
    headers: list[list[str]],
    required: Sequence[str],
    optional: Sequence[str],
) -> pl.DataFrame:
    wanted = [*required, *optional]
    if not set(required) <= set(table.columns):
        raise _lacks_columns(path, headers, required)
    _check_unknown_columns(path, headers, wanted)

    absent = [pl.lit(None, pl.String).alias(name) for name in optional if name not in table.columns]
    cells = pl.col(wanted).str.replace_all(r"\r\n?", "\n").str.strip_chars().replace("", None)
    table = table.with_columns(absent).select(cells, "line")
    return table.filter(pl.any_horizontal(pl.col(wanted).is_not_null()))


def _lacks_columns(path: Path, headers: list[list[str]], required: Sequence[str]) -> WisecrackError:
    near = (find(names, required).items() for find in (misspelt, reworded) for names in headers)
    hint = next((f"; did you mean {known} for {name[:80]!r}?" for found in near for name, known in found), "")
    return WisecrackError(f"{path} needs a header with the column(s) {', '.join(required)}{hint}")


def _check_unknown_columns(path: Path, headers: list[list[str]], wanted: Sequence[str]) -> None:
    """Ignoring `splits` would train on held-out pictures. A longer name may well mean something else."""
    for names in headers:
        for name, known in misspelt(names, wanted).items():
            raise WisecrackError(
                f"{path} has a column {name!r}; did you mean {known}? "
                "Rename it to that, or to something unlike it if it is to be ignored"
            )
    for name, known in dict(pair for names in headers for pair in reworded(names, wanted).items()).items():
        log.warning("%s: the column %r is ignored; if it holds the %s, name it so", path, name, known)


def _places(names: Sequence[str], wanted: Sequence[str], line: int) -> dict[str, int]:
    for name in wanted:
        if names.count(name) > 1:
            raise LineError(line, f"more than one column is named {name}")
    return {name: names.index(name) for name in wanted if name in names}


def _frame(rows: Iterable[tuple[int, Mapping[str, str | None]]], names: Iterable[str]) -> pl.DataFrame:
    lines = []
    columns: dict[str, list[str | None]] = {name: [] for name in names}
    for line, cells in rows:
        lines.append(line)
        for name, column in columns.items():
            column.append(cells.get(name))
    texts = {name: pl.Series(column, dtype=pl.String) for name, column in columns.items()}
    return pl.DataFrame({**texts, "line": pl.Series(lines, dtype=pl.Int64)})


def _from_delimited(
    text: str, header: Header, required: Sequence[str], wanted: Sequence[str]
) -> pl.DataFrame:
    rows = read_rows(text, header, required)
    return _without_guards(_frame(rows, _places(header.names, wanted, header.line)))


def _without_guards(table: pl.DataFrame) -> pl.DataFrame:
    """Undo `write_csv`, whose apostrophes a spreadsheet keeps."""
    return table.with_columns(cs.string().str.replace(f"^'{_FORMULA}", "$1"))


def _from_records(
    records: Iterable[Record], required: Sequence[str], wanted: Sequence[str]
) -> tuple[pl.DataFrame, list[list[str]]]:
    """The table, and each distinct header. A list of captions gives a row for each."""
    rows = []
    places: dict[tuple[str, ...], dict[str, int]] = {}
    for line, names, cells in records:
        if names not in places:
            places[names] = _places(column_names(names, required), wanted, line)
        row = {name: cells[place] for name, place in places[names].items() if place < len(cells)}
        captions = row.get("caption")
        for caption in (captions or [None]) if isinstance(captions, list) else [captions]:
            _check_cells(each := row | {"caption": caption}, line)
            rows.append((line, each))
    return _frame(rows, {name for found in places.values() for name in found}), [*map(list, places)]


def _check_cells(row: Mapping[str, object], line: int) -> None:
    for name, cell in row.items():
        if not isinstance(cell, str | None):
            problem = cell.problem if isinstance(cell, Unusable) else "must be text or a number"
            raise LineError(line, f"{name} {problem}")
        if cell and not cell.isascii() and _HALF_A_CHARACTER.search(cell):
            raise LineError(line, f"{name} holds half a character, as when an emoji is cut in two")


def _from_parquet(
    path: Path, table: pl.DataFrame, required: Sequence[str], wanted: Sequence[str]
) -> pl.DataFrame:
    places = _places(column_names(table.columns, required), wanted, line=1)
    table = pl.DataFrame(
        {name: table.to_series(place) for name, place in places.items()}
        | {"line": pl.int_range(1, table.height + 1, eager=True)}
    )
    if table.schema.get("caption") == pl.List(pl.String):
        table = table.explode("caption", empty_as_null=True)
    for name in places:
        column = table[name]
        if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null)):
            raise WisecrackError(f"{path}: {name} must hold text or numbers, not {column.dtype}")
        table = table.with_columns(
            (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
        )
    return table
