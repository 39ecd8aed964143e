"""CSV and TSV, as spreadsheets save them and as they will open them."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError
from .fields import MAX_RECORD, match_fields

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_FORMULA_SIGNS = ("=", "+", "-", "@")


def read_table(file: TextIO, columns: Mapping[str, str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row's line number and fields."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = iter(lambda: file.readline(MAX_RECORD + 1), "")
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    skipped, delimiter, header = _find_header(top, columns)
    positions = {field: header.index(name) for field, name in match_fields(header, columns).items()}
    rows = csv.reader(chain(top[skipped:], lines), delimiter=delimiter, strict=True)
    number = skipped + 1
    try:
        for row in rows:
            if "".join(row).strip() and row != header:
                if "".join(row[len(header) :]).strip() or len(row) <= positions["text"]:
                    raise csv.Error(f"{len(row)} cells under a header of {len(header)}")
                yield number, {f: row[at] for f, at in positions.items() if at < len(row)}
            number = skipped + rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {number}: not a valid row ({error}). Check its quotes.") from None


def _find_header(top: list[str], columns: Mapping[str, str]) -> tuple[int, str, list[str]]:
    """The line and the delimiter that show most known columns, the text among them."""
    best, most = None, 0
    for number, line in enumerate(top, 1):
        for delimiter in _DELIMITERS if len(line) < 100_000 else "":
            cells = next(csv.reader([line.strip("\r\n")], delimiter=delimiter), [])
            known = match_fields(cells, columns)
            if "text" in known and len(known) > most:
                best, most = (number, delimiter, cells), len(known)
    if best is None:
        raise InputError(
            f"line 1: no header with a '{columns.get('text', 'text')}' column. "
            "Name the column with --column text=NAME."
        )
    return best


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([_inert(cell) for cell in row] for row in rows)


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show the text and not run it."""
    runs = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{cell}" if runs else cell
