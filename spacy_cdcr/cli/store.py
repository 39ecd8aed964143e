"""`cdcr add`, `remove`, `lookup` and `export`"""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from tqdm import tqdm
from typer import Argument, Option

from ..formats.output import OutputFolder
from . import options, results
from .job import Inputs

if TYPE_CHECKING:
    from spacy.tokens import Doc

StoreFile = Annotated[Path, Argument(help="The store's file.")]


def add(
    store: StoreFile,
    inputs: options.Inputs,
    model: options.Model = None,
    lang: options.Lang = None,
    threshold: options.Threshold = None,
    device: options.Device = "auto",
    column: options.Columns = None,
    encoding: options.Encoding = "utf-8",
    date_order: options.DateOrderOption = None,
    code: options.Code = None,
) -> None:
    """Add articles to a store, which is made if it does not exist."""
    found = Inputs.read(inputs, options.read_options(lang or "en", column, encoding, date_order))

    from ..formats.docbins import to_doc
    from ..store.collection import Store

    options.import_code(code)
    with Store(store, model, lang=lang, threshold=threshold, device=device) as opened:
        docs = (
            to_doc(r, opened.resolver.nlp)
            for r in tqdm(found.records, "Reading", unit="doc", disable=None)
        )
        added = opened.add(chain(found.docbins, docs))
    print(
        f"{added.new:,} documents added, {added.replaced:,} replaced, "
        f"{added.unchanged:,} unchanged."
    )


def remove(store: StoreFile, ids: Annotated[list[str], Argument(help="Document ids.")]) -> None:
    """Remove documents from a store."""
    from ..store.collection import Store

    with Store(store, create=False) as opened:
        opened.remove(*ids)
    print(f"{len(set(ids)):,} documents removed.")


def lookup(
    store: StoreFile,
    text: Annotated[str, Argument(help="A new text.")],
    date: Annotated[str | None, Option(help="Its day of publication.")] = None,
    device: options.Device = "auto",
    code: options.Code = None,
) -> None:
    """List the stored events that a text mentions, and store nothing."""
    from ..store.collection import Store

    options.import_code(code)
    with Store(store, device=device, create=False) as opened:
        found = opened.lookup(text, published=date)
    for mention, event in found:
        print(mention.start_char, mention.text, event.id, results.printable(event.label), sep="\t")
    if not found:
        print("The text mentions no stored event.")


def export(
    store: StoreFile,
    output: options.Results,
    overwrite: options.Overwrite = False,
    code: options.Code = None,
) -> None:
    """Write a store's events as `cdcr resolve` would."""
    from ..events.ranking import Events
    from ..formats.docbins import write_docs
    from ..store.collection import Store

    options.import_code(code)
    with (
        Store(store, create=False) as opened,
        closing(OutputFolder(output, results.NAMES, overwrite=overwrite)) as folder,
    ):
        by_doc = []

        def docs() -> "Iterator[Doc]":
            for doc, mentions in opened.docs():
                by_doc.append(mentions)
                yield doc

        used = {**opened.settings, "threshold": opened.resolver.threshold}
        with folder.writing(used) as staged:
            write_docs(staged / "docs.spacy", docs())
            events = Events.from_mentions(mention for own in by_doc for mention in own)
            results.write_results(staged, events, len(by_doc))
    results.print_summary(events, len(by_doc), output)
