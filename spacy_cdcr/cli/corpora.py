"""What the training commands share: their config and their labelled corpora."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ..errors import InputError
from ..formats.inputs import ReadOptions, find_files, read_records
from ..formats.records import Record

if TYPE_CHECKING:
    from thinc.api import Config

    from ..pipeline.component import EventAnnotator
    from ..training.corpus import Corpus

Train = Annotated[
    list[str] | None,
    Option(help="A corpus to learn from, as PATH or LANG:PATH. Repeat for several."),
]
Dev = Annotated[
    list[str] | None, Option(help="A corpus to choose settings on. Repeat for several.")
]
Changes = Annotated[
    list[str] | None, Option("--set", help="A change to the config, as in training.seed=1.")
]


def read_config(path: Path, changes: Sequence[str] | None) -> "Config":
    from spacy.util import load_config_from_str

    values: dict[str, Any] = {
        key: value for key, _, value in (c.partition("=") for c in changes or ())
    }
    for key, value in values.items():
        with suppress(ValueError):
            values[key] = json.loads(value)
    try:
        return load_config_from_str(_extended(path).to_str(interpolate=False), values, True)
    except ValueError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def _extended(path: Path) -> "Config":
    """A config may start from another: its [extends] section has that one's `path`."""
    from thinc.api import Config

    config = Config().from_disk(path, interpolate=False)
    base = config.pop("extends", None)
    return _extended(path.parent / base["path"]).merge(config) if base else config


def read_corpus(name: str, lang: str) -> tuple[str, list[Record]]:
    """Its language and records."""
    from ..lang import languages

    prefix, _, rest = name.partition(":")
    lang, name = (prefix, rest) if rest and prefix in languages() else (lang, name)
    return lang, read_records(find_files([Path(name)])[0], ReadOptions(lang))


def annotate_corpora(
    names: Sequence[str] | None,
    annotator: "EventAnnotator",
    config: "Config",
    cache: Path | None,
    pipeline: str | None,
) -> "list[Corpus]":
    from ..training.corpus import annotate_corpus
    from .options import load_host

    dense = annotator.with_settings(add_detected=config["training"]["add_detected"])
    corpora = [read_corpus(name, annotator.lang) for name in names or ()]
    return [
        annotate_corpus(records, dense, cache, load_host(pipeline, lang))
        for lang, records in corpora
    ]
