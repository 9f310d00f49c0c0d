"""The rows in an Excel workbook."""

import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wisecrack.data.delimited import HEADER_WITHIN_LINES, Record, TableError, column_names

_MOST_ROWS = 2**20  # Excel's own limit
_FORMULA_TAG = re.compile(rb"[<:]f[\s/>]")


@dataclass(frozen=True)
class Sheet:
    title: str
    rows: list[tuple[int, list[Any]]]  # those that are not empty, with their numbers


@dataclass(frozen=True)
class Unusable:
    """A cell whose text is lost. It matters only in a column that is wanted."""

    problem: str


def read_sheets(data: bytes, most_bytes: int) -> list[Sheet]:
    """Those that are not hidden."""
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > most_bytes:
            raise TableError(f"is too large: the limit for a table is {most_bytes // 10**9} GB, unzipped")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            values = formulas = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            # Only a second reading tells an uncomputed formula from an empty cell, and it doubles the time.
            if any(_FORMULA_TAG.search(archive.read(part)) for part in archive.infolist()):
                formulas = load_workbook(io.BytesIO(data), read_only=True)
            visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            return [Sheet(sheet.title, list(_rows(sheet, formulas[sheet.title]))) for sheet in visible]
    except TableError:
        raise
    except Exception as error:  # The zip and XML parsers raise almost anything on a bad file.
        raise TableError("is not a whole .xlsx workbook; save it again as .xlsx or CSV UTF-8") from error


def workbook_records(sheets: list[Sheet], required: Sequence[str], wanted: Sequence[str]) -> Iterator[Record]:
    """Those of the one sheet that has the required columns."""
    found = [(sheet, *row) for sheet in sheets if (row := _header(sheet, required, wanted))]
    if len(found) > 1:
        titles = " and ".join(repr(sheet.title) for sheet, _, _ in found[:2])
        raise TableError(f"has a table on both the sheets {titles}; join them, or hide all but one")
    if not found:  # The first rows may show what was meant.
        for line, cells in (row for sheet in sheets for row in sheet.rows[:4]):
            yield Record(line, tuple(name for name in _texts(cells) if name not in required), [])
    for sheet, header_line, header in found:
        for line, cells in sheet.rows:
            if line >= header_line:
                yield Record(line, tuple(_texts(header)), [] if cells == header else cells)


def _header(sheet: Sheet, required: Sequence[str], wanted: Sequence[str]) -> tuple[int, list[Any]] | None:
    def names(row: tuple[int, list[Any]]) -> set[str]:
        return set(column_names(_texts(row[1]), required)) & set(wanted)

    rows = (row for row in sheet.rows[:HEADER_WITHIN_LINES] if names(row) >= set(required))
    return max(rows, key=lambda row: len(names(row)), default=None)


def _texts(cells: list[Any]) -> list[str]:
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _rows(values: Any, formulas: Any) -> Iterator[tuple[int, list[Any]]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs state a size that would cut the table short.
    readings = itertools.tee(values.rows) if values is formulas else (values.rows, formulas.rows)
    rows = itertools.islice(zip(*readings, strict=True), _MOST_ROWS)
    for line, (computed, typed) in enumerate(rows, start=1):
        if any(cell.value is not None for cell in typed):
            yield line, [*map(_shown, computed, typed)]


def _shown(cell: Any, typed: Any) -> str | Unusable | None:
    from openpyxl.utils.escape import unescape

    match cell.value:
        case None if typed.data_type == "f" and cell.data_type == "n":
            return Unusable("is a formula that was never computed; save the file from Excel, or as text")
        case None:
            return None
        case str(text):
            return str(unescape(text))
        case bool(truth):
            return str(truth).upper()
        case int(number):  # The format 000 is how a sheet keeps the zeros of 007.
            return str(number).zfill(0 if cell.number_format.strip("0") else len(cell.number_format))
        case float(number):
            return f"{number:.15g}"
    return Unusable("has been turned into a date or time; format its column as text, and type it again")
