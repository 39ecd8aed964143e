"""A file of must-link and cannot-link pairs."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError

COLUMNS = ("link", "doc_a", "start_a", "doc_b", "start_b")
# A mention by its document's id and its first character.
MentionKey = tuple[str, int]


@dataclass(frozen=True)
class Correction:
    must: bool
    one: MentionKey
    other: MentionKey
    # Its line in the file, or its place in the list.
    row: int

    def cells(self) -> list[str | int]:
        return ["must" if self.must else "cannot", *self.one, *self.other]


def read_corrections(source: str | Path | Iterable[Sequence[Any]]) -> list[Correction]:
    """From a CSV file, or from rows of the same five values."""
    rows = (
        _file_rows(Path(source)) if isinstance(source, str | Path) else list(enumerate(source, 1))
    )
    corrections = []
    for number, row in rows:
        try:
            link, doc_a, start_a, doc_b, start_b = (str(cell).strip() for cell in row)
            must = {"must": True, "cannot": False}[link.lower().removesuffix("-link")]
            corrections.append(
                Correction(must, (doc_a, int(start_a)), (doc_b, int(start_b)), number)
            )
        except (ValueError, KeyError):
            raise InputError(
                f"Corrections, row {number}: expected 'must' or 'cannot', then a "
                "document id and a start offset for each mention."
            ) from None
    _check(corrections)
    return corrections


def _file_rows(path: Path) -> list[tuple[int, Sequence[Any]]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: not readable as UTF-8 text ({error}).") from None
    for at, line in enumerate(lines):
        for delimiter in ",;\t":
            header = [
                cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter), [])
            ]
            if set(COLUMNS) <= set(header):
                rows = enumerate(csv.reader(lines[at + 1 :], delimiter=delimiter), at + 2)
                return [
                    (n, [dict(zip(header, row)).get(name, "") for name in COLUMNS])
                    for n, row in rows
                    if "".join(row).strip()
                ]
    raise InputError(f"{path}: no header with the columns {', '.join(COLUMNS)}.")


def _check(corrections: Sequence[Correction]) -> None:
    """Refuses a cannot-link whose mentions a chain of must-links joins."""
    links: dict[MentionKey, list[tuple[MentionKey, int]]] = {}
    for c in (c for c in corrections if c.must):
        links.setdefault(c.one, []).append((c.other, c.row))
        links.setdefault(c.other, []).append((c.one, c.row))
    for cannot in (c for c in corrections if not c.must):
        paths, queue = {cannot.one: [cannot.row]}, [cannot.one]
        for key in queue:
            for other, row in links.get(key, ()):
                if other not in paths:
                    paths[other] = [*paths[key], row]
                    queue.append(other)
        if cannot.other in paths:
            rows = ", ".join(map(str, sorted(paths[cannot.other])))
            raise InputError(f"The corrections contradict each other in rows {rows}. Remove one.")
