"""Finding the header and the rows in CSV or TSV text, however it was saved."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

_SEPARATORS = ",\t;|"
# The unit separator, which no text holds: in a table of one column, nothing splits a cell.
_NO_SEPARATOR = "\x1f"
_DECLARED_SEPARATOR = re.compile(r'\s*"?sep=([^"\n ])', re.IGNORECASE)
HEADER_WITHIN_LINES = 50
_TITLE_LINES = 3
# What Hugging Face's image folders and Flickr30k call the picture's column, and beside it the caption's.
_OTHER_NAMES = {"file_name": "text", "image_name": "comment"}


class TableError(ValueError):
    """A fault of a whole table, worded to follow the file's name."""


class LineError(ValueError):
    """A fault at one line of a table, raised where the file's name is not known."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    as_typed: list[str]


class Record(NamedTuple):
    """A row of a table that is not delimited text. Empty cells at the end may be left off."""

    line: int
    names: tuple[str, ...]
    cells: list[Any]


def column_name(cell: str) -> str:
    return cell.replace("\ufeff", "").strip().lower()


def column_names(cells: Sequence[str], required: Sequence[str]) -> list[str]:
    """A header's names, with ours in place of other tools' where it lacks ours."""
    names = ["file_name" if name in ("file name", "filename") else name for name in map(column_name, cells)]
    others = [(image, "image") for image in _OTHER_NAMES] + [("image_id", "image")] * ("image" in required)
    if "caption" in required:
        others += [(caption, "caption") for image, caption in _OTHER_NAMES.items() if image in names]
    for other, ours in others:
        if ours not in names:
            names = [ours if name == other else name for name in names]
    return names


def find_header(text: str, required: Sequence[str], optional: Sequence[str] = ()) -> Header | None:
    """The line and separator that give the most wanted columns, among those that give all required ones."""
    declared = _DECLARED_SEPARATOR.match(text)
    separators = dict.fromkeys((declared[1] if declared else "") + _SEPARATORS)
    candidates = []
    for number, line in enumerate(itertools.islice(io.StringIO(text), HEADER_WITHIN_LINES), start=1):
        for separator in separators:
            names = column_names(typed := _header_names(line, separator), required)
            if set(required) <= set(names):
                candidates.append(
                    Header(number, separator if len(names) > 1 else _NO_SEPARATOR, names, typed)
                )
    wanted = {*required, *optional}
    return max(
        candidates,
        key=lambda header: (len(wanted & set(header.names)), -header.line, len(header.names)),
        default=None,
    )


def first_cells(text: str) -> list[list[str]]:
    """The first lines, cut at every separator: where a header that was not recognised would be."""
    lines = itertools.islice(filter(str.strip, io.StringIO(text)), _TITLE_LINES + 1)
    return [[cell.strip().strip('"') for cell in re.split(f"[{_SEPARATORS}]", line)] for line in lines]


def read_rows(text: str, header: Header, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number of each row under the header, and its cells by column name."""
    width = max(place for place, name in enumerate(header.names, start=1) if name)
    # People leave off empty cells at the end. A lone cell is rather the rest of a broken line.
    fewest = max(min(2, width), *(header.names.index(name) + 1 for name in required))
    for line, cells in _split(text, header, quoted=not _quotes_are_plain_text(text, header)):
        if not "".join(cells).strip() or (width > 1 and _repeats_header(cells, header)):
            continue
        if len(cells) < fewest or "".join(cells[width:]).strip():
            raise LineError(
                line,
                f"the header has {width} column(s) and this row {len(cells)}; "
                f"put quotes around text that holds {header.separator!r} or a line break",
            )
        yield line, dict(zip(header.names, cells, strict=False))


def _repeats_header(cells: list[str], header: Header) -> bool:
    """As happens when files are joined end to end."""
    return column_name(cells[0]) == header.as_typed[0] and list(map(column_name, cells)) == header.as_typed


def _header_names(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # Too long to be a header.
        return []
    return [column_name(cell) for cell in cells]


def _split(text: str, header: Header, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        itertools.islice(io.StringIO(text), header.line, None),
        delimiter=header.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            problem = f"a quote is not closed, or a cell is longer than {csv.field_size_limit():,} characters"
        else:
            problem = 'a quote is not closed at the end of its cell; write a quote inside quotes as ""'
        raise LineError(line, problem) from error


def _quotes_are_plain_text(text: str, header: Header) -> bool:
    """Whether this is a TSV, a `|` table or a list, written without quoting, that holds `"Sit," he said.`

    It is if CSV's rules cannot read it, although every line closes the quotes that it opens.
    """
    if header.separator not in ("\t", "|", _NO_SEPARATOR) or '"' not in text:
        return False
    try:
        for _ in _split(text, header, quoted=True):
            pass
    except LineError:
        return all(line.count('"') % 2 == 0 for line in io.StringIO(text))
    return False
