"""Reading the tables that people bring, and writing CSV that is safe to open in a spreadsheet."""

import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from wisecrack.data.atomic import replacing
from wisecrack.data.delimited import Header, LineError, column_name, find_header, first_cells, read_rows
from wisecrack.data.headers import misspelt, reworded
from wisecrack.errors import WisecrackError

log = logging.getLogger(__name__)

MAX_TABLE_BYTES = 10**9

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
# Numbers stay as they were written, so that a caption such as 1.50 keeps its zero.
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
# What a spreadsheet would run. Leading apostrophes count too, so that adding one can always be undone.
_FORMULA = r"('*\s*[=+\-@])"


def read_table(path: str | Path, required: Sequence[str], optional: Sequence[str] = ()) -> pl.DataFrame:
    """The wanted columns of a CSV, TSV, JSON Lines or Parquet file, and `line` for use in messages.

    Every cell is text without outer spaces, or null. Rows with nothing in the wanted columns are dropped.
    """
    path = Path(path)
    with _faults_naming(path):
        return _table(path, _read(path), required, optional)


def read_captions(path: str | Path) -> list[str]:
    """The captions in a table with a `caption` column, or in a text with one on each line."""
    path = Path(path)
    with _faults_naming(path):
        content = _read(path)
        if isinstance(content, str) and _is_plain_list(path, content):
            return [caption for line in content.split("\n") if (caption := line.strip())]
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
    except UnicodeError as error:
        raise WisecrackError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    except OSError as error:
        raise WisecrackError(f"cannot read {path}: {error.strerror or error}") from error


def _read(path: Path) -> str | pl.DataFrame:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise WisecrackError(f"{path} is too large: the limit for a table is {MAX_TABLE_BYTES // 10**9} GB")
    data = path.read_bytes()
    if data.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
        try:
            return pl.read_parquet(io.BytesIO(data))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise WisecrackError(f"{path} is not a whole Parquet file") from error
    if b"\0" in data:
        raise WisecrackError(f"{path} holds NUL bytes, as Excel and UTF-16 files do; save it as CSV UTF-8")
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def _is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in _JSON_SUFFIXES or bool(_JSON_START.match(text))


def _is_plain_list(path: Path, text: str) -> bool:
    if path.suffix.lower() in (".csv", ".tsv") or _is_json(path, text):
        return False
    header = find_header(text, ["caption"])
    if header is None:
        return True
    # A caption may look like a header. A real one has rows like it below, or else nothing above.
    *above, _, below = f"{text}\n".split("\n", header.line)
    if len(header.names) > 1:
        return header.separator not in below.lstrip("\n").partition("\n")[0]
    return bool("".join(above).strip())


def _table(
    path: Path, content: str | pl.DataFrame, required: Sequence[str], optional: Sequence[str]
) -> pl.DataFrame:
    wanted = [*required, *optional]
    if isinstance(content, pl.DataFrame):
        table, headers = _from_parquet(path, content, wanted), [content.columns]
    elif _is_json(path, content):
        table, headers = _from_json_lines(content, wanted)
    elif header := find_header(content, required, optional):
        table, headers = _from_delimited(content, header, required, wanted), [header.names]
    else:
        table, headers = pl.DataFrame(), first_cells(content)
    headers = [[*map(column_name, names)] for names in headers]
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
    names = [column_name(name) for name in names]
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
    table = _frame(read_rows(text, header, required), _places(header.names, wanted, header.line))
    return table.with_columns(cs.string().str.replace(f"^'{_FORMULA}", "$1"))


def _from_json_lines(text: str, wanted: Sequence[str]) -> tuple[pl.DataFrame, list[list[str]]]:
    """The table, and each distinct list of keys."""
    rows, headers = [], {}
    for line, source in enumerate(text.split("\n"), start=1):
        if source.strip():
            record = _json_record(source, line)
            headers[tuple(record)] = list(record)
            rows.append((line, _json_cells(record, wanted, line)))
    return _frame(rows, {name for _, cells in rows for name in cells}), list(headers.values())


def _json_record(source: str, line: int) -> dict[str, object]:
    try:
        record = _JSON.decode(source.strip().removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise LineError(line, "JSON Lines needs one whole JSON object on each line")
    return record


def _json_cells(record: Mapping[str, Any], wanted: Sequence[str], line: int) -> dict[str, str | None]:
    values = list(record.values())
    cells = {name: values[place] for name, place in _places(list(record), wanted, line).items()}
    for name, value in cells.items():
        if not isinstance(value, str | None):
            raise LineError(line, f"{name} must be text or a number")
    return cells


def _from_parquet(path: Path, table: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
    texts = {}
    for name, place in _places(table.columns, wanted, line=1).items():
        column = table.to_series(place)
        if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null)):
            raise WisecrackError(f"{path}: {name} must hold text or numbers, not {column.dtype}")
        texts[name] = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
    return pl.DataFrame({**texts, "line": pl.int_range(1, table.height + 1, eager=True)})
