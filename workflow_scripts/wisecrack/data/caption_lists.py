"""Captions in plain text: one a line, or after a picture's name as in Flickr's token files."""

import re
from collections.abc import Iterator

from wisecrack.data.delimited import LineError, Record
from wisecrack.data.formats import EXTENSIONS

_EXTENSION = rf"(?i:{'|'.join(map(re.escape, EXTENSIONS))})"
# Flickr8k has a name that ends in .jpg.1. Some copies of Flickr30k leave out the #0.
_TOKEN_LINE = re.compile(rf"([^\t#]*[^\s#](?=#)|[^\t]+?{_EXTENSION})(?:#\d+)? *\t([^\t]*+)\s*")
# Token files have no quoting, but one that has been through a spreadsheet doubles a caption's quotes.
_QUOTED = re.compile(r'"(?=.*"")((?:[^"]|"")*+)"')
# "2 dogs" starts a caption. "139 A dog", "1. a dog" and "1000268201_693b08cb0e a dog" start with an id.
_LEADING_ID = r'^(?:"?\d+"?(?:[;|]|,(?!\d)|[.):] | +[A-Z][a-z ])|\w*\d{5}\S* )'
_NAME_OR_ID = re.compile(rf"\w{_EXTENSION}\b|{_LEADING_ID}|\S *\t\s*\S")


def numbered_lines(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]


def is_token_file(text: str) -> bool:
    first = _TOKEN_LINE.fullmatch(text[:10_000].lstrip().partition("\n")[0])
    return bool(first and first[2].strip())


def token_records(text: str) -> Iterator[Record]:
    for number, line in numbered_lines(text):
        if not (found := _TOKEN_LINE.fullmatch(line)):
            raise LineError(number, "a token file needs NAME#N, a tab and a caption on each line")
        quoted = _QUOTED.fullmatch(found[2].strip())
        caption = quoted[1].replace('""', '"') if quoted else found[2]
        yield Record(number, ("image", "caption"), [found[1].removeprefix("\ufeff"), caption])


def listed_captions(text: str) -> list[str]:
    """A table that has lost its header is refused, since its names and ids would be scored as words."""
    lines = numbered_lines(text)
    tabular = [number for number, line in lines if _NAME_OR_ID.search(line)]
    if 2 * len(tabular) > len(lines):
        raise LineError(
            tabular[0], "a file name, an id or a tab is no part of a caption; add a header that names caption"
        )
    return [line.strip() for _, line in lines]
