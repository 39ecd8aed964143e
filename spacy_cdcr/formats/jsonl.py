"""JSON Lines, and a JSON array of the same objects."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError
from .fields import MAX_RECORD, match_fields, to_fields
from .records import Record

_BETWEEN_OBJECTS = re.compile(r"[\s,\ufeff]*")


def read_json(file: TextIO, columns: Mapping[str, str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record's line number and fields."""
    for number, value in _values(file):
        if not isinstance(value, dict):
            raise InputError(f"line {number}: a record must be a JSON object.")
        yield number, {field: value[name] for field, name in match_fields(value, columns).items()}


def write_jsonl(path: Path, records: Iterable[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(to_fields(record)) + "\n" for record in records)


def _values(file: TextIO) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
        # Files joined with `cat` keep each one's byte-order mark.
        content = line.strip().lstrip("\ufeff")
        if content.startswith("[") or content == "{":
            yield from _spread_values(line + file.read(), number)
        elif len(line) > MAX_RECORD:
            raise InputError(f"line {number}: over the limit of {MAX_RECORD:,} characters.")
        elif content:
            yield number, _decode(content, 0, number, whole=True)[0]


def _spread_values(text: str, number: int) -> Iterator[tuple[int, Any]]:
    """The items of an array, or indented objects one after another."""
    is_array = text.lstrip().startswith("[")
    start, end = 0, text.index("[") + 1 if is_array else 0
    while gap := _BETWEEN_OBJECTS.match(text, end):
        number += text.count("\n", start, gap.end())
        start = gap.end()
        if start >= len(text) - 1000 and text[start:].strip() == "]" * is_array:
            return
        value, end = _decode(text, start, number, whole=False)
        yield number, value


def _decode(text: str, start: int, number: int, *, whole: bool) -> tuple[Any, int]:
    decoder = json.JSONDecoder(strict=False)
    try:
        return (decoder.decode(text), len(text)) if whole else decoder.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"line {number}: not valid JSON ({getattr(error, 'msg', error)})."
        ) from None
