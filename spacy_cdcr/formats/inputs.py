"""From the paths that a user names to checked records."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError
from .dates import DateOrder, date_order_shown, read_date
from .fields import MAX_TEXT, to_record
from .jsonl import read_json
from .records import Record
from .tables import read_table

DOCBIN = ".spacy"
# Marks a folder of results, which is never input to the folder above it.
RESULTS_MARK = ".cdcr-results.json"


@dataclass
class ReadOptions:
    lang: str = "en"
    encoding: str = "utf-8-sig"
    date_order: DateOrder | None = None
    # The file's own name for a field.
    columns: Mapping[str, str] = field(default_factory=dict)


def _read_text(file: TextIO, columns: Mapping[str, str]) -> Iterator[tuple[int, dict[str, Any]]]:
    yield 1, {"text": file.read(MAX_TEXT + 1)}


_READERS: dict[str, Callable[[TextIO, Mapping[str, str]], Iterator[tuple[int, dict[str, Any]]]]] = {
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".json": read_json,
    ".csv": read_table,
    ".tsv": read_table,
    ".txt": _read_text,
    ".md": _read_text,
}
_KNOWN = (*_READERS, DOCBIN)


def kind_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find_files(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, each once, and those in folders that are of no known kind."""
    files: dict[Path, Path] = {}
    skipped = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder.")
        found = list(_walk(path)) if path.is_dir() else [path]
        if not any(kind_of(file) in _KNOWN for file in found):
            raise InputError(f"{path}: found no file that ends in {', '.join(_KNOWN)}.")
        files.update((file.resolve(), file) for file in found if kind_of(file) in _KNOWN)
        skipped += [file for file in found if kind_of(file) not in _KNOWN]
    return list(files.values()), skipped


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")) or (path / RESULTS_MARK).exists():
            continue
        yield from _walk(path) if path.is_dir() else [path]


def read_records(paths: Iterable[Path], options: ReadOptions | None = None) -> list[Record]:
    """Every record of these files. Any fault is raised here, with its file and line."""
    records = []
    seen: dict[str, str] = {}
    for path in paths:
        for where, record in _read_file(path, options or ReadOptions()):
            if record.id in seen:
                raise InputError(
                    f"{where}: the id '{record.id}' is also used at {seen[record.id]}."
                )
            if record.id is not None:
                seen[record.id] = where
            records.append(record)
    return records


def _read_file(path: Path, options: ReadOptions) -> list[tuple[str, Record]]:
    if kind_of(path) not in _READERS:
        raise InputError(f"{path}: expected a file that ends in {', '.join(_READERS)}.")
    reader = _READERS[kind_of(path)]
    rows, unused = [], set(options.columns)
    with _opened(path, options.encoding, newline="" if reader is read_table else None) as file:
        for number, fields in reader(file, options.columns):
            unused -= set(fields)
            with _at(f"line {number}:"):
                rows.append((f"{path}, line {number}", to_record(fields)))
    if reader is _read_text:
        rows[0][1].id = path.as_posix()
    elif rows and unused:
        raise InputError(f"{path}: no column named '{options.columns[min(unused)]}'.")
    _settle_dates(rows, options)
    return rows


def _settle_dates(rows: list[tuple[str, Record]], options: ReadOptions) -> None:
    order = options.date_order
    for where, record in rows:
        shown = date_order_shown(record.date)
        order = order or shown
        if shown and shown != order:
            raise InputError(f"{where}: the date '{record.date}' is not {order} like the others.")
    remedy = "Say which with --date-order day-first or --date-order month-first."
    for where, record in rows:
        with _at(f"{where}:"):
            record.date = read_date(record.date, options.lang, order, remedy)


@contextmanager
def _at(where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{where} {error}") from None


@contextmanager
def _opened(path: Path, encoding: str, newline: str | None) -> Iterator[TextIO]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding, newline=newline) as file, _at(f"{path},"):
            yield file
    except UnicodeError:
        raise InputError(
            f"{path}: not {encoding.removesuffix('-sig')} text. Name its encoding with "
            "--encoding, such as cp1252 or utf-16."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}.") from None
