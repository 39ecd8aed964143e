"""Options that several commands share."""

import codecs
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

from ..errors import InputError
from ..formats.dates import DateOrder
from ..formats.fields import FIELDS, MAX_TEXT
from ..formats.inputs import ReadOptions

if TYPE_CHECKING:
    from spacy.language import Language

    from ..resolution.resolver import Resolver


class Order(StrEnum):
    day_first = "day-first"
    month_first = "month-first"


Model = Annotated[
    str | None,
    Option(
        help="A bundled model's name, a folder or an installed pipeline. [default: the language's]"
    ),
]
Lang = Annotated[
    str | None, Option(help="The language of the texts. [default: the model's, or en]")
]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Threshold = Annotated[
    float | None, Option(help="Higher gives purer events, lower more complete ones.")
]
Code = Annotated[Path | None, Option(help="A Python file that registers parts of your own.")]
Cache = Annotated[
    Path | None, Option(help="A folder that keeps annotated documents for later runs.")
]
Columns = Annotated[
    list[str] | None, Option("--column", help="A field's name in your files, as in text=body.")
]
Encoding = Annotated[str, Option(help="The encoding of the input files.")]
DateOrderOption = Annotated[Order | None, Option(help="How to read a date such as 03/04/2024.")]
Pipeline = Annotated[
    str | None, Option(help="A spaCy pipeline to run first, such as an entity linker.")
]
Credits = Annotated[
    list[str] | None, Option(help="Who labelled the data, for the model's metadata.")
]
Inputs = Annotated[list[Path], Argument(help="JSON Lines, CSV, text or .spacy files, or folders.")]
Results = Annotated[Path, Option("--output", "-o", help="The folder for the results.")]
Corrections = Annotated[Path | None, Option(help="A CSV file of must-link and cannot-link pairs.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results.")]


def read_options(
    lang: str, columns: list[str] | None, encoding: str, order: Order | None
) -> ReadOptions:
    chosen = {field: name for field, _, name in (column.partition("=") for column in columns or ())}
    if any(field not in FIELDS or not name for field, name in chosen.items()):
        raise InputError(f"--column takes FIELD=NAME, where FIELD is one of: {', '.join(FIELDS)}.")
    try:
        encoding = codecs.lookup(encoding).name
    except LookupError:
        raise InputError(f"Unknown encoding '{encoding}'. Try utf-8, cp1252 or utf-16.") from None
    return ReadOptions(
        lang,
        "utf-8-sig" if encoding == "utf-8" else encoding,
        cast(DateOrder | None, order),
        chosen,
    )


def import_code(code: Path | None) -> None:
    if code:
        from spacy.util import import_file

        if not code.is_file():
            raise InputError(f"{code}: no such file.")
        import_file("user_code", code)


def load_host(pipeline: str | None, lang: str) -> "Language":
    import spacy

    try:
        nlp = spacy.load(pipeline) if pipeline else spacy.blank(lang)
    except ImportError as error:
        raise InputError(f"spaCy cannot load the language '{lang}': {error}") from None
    nlp.max_length = MAX_TEXT
    return nlp


def load_resolver(
    model: str | None,
    lang: str | None,
    device: str,
    threshold: float | None = None,
    code: Path | None = None,
    pipeline: str | None = None,
) -> "Resolver":
    from ..pipeline.component import load_annotator
    from ..resolution.resolver import Resolver

    import_code(code)
    resolver = Resolver(load_annotator(model, lang, device), threshold=threshold)
    resolver.nlp = load_host(pipeline, resolver.annotator.lang)
    return resolver
