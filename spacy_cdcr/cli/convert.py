"""`cdcr convert`"""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError
from ..formats.records import Record


class Corpus(StrEnum):
    ecbplus = "ecbplus"
    gvc = "gvc"
    fcc = "fcc"
    conll = "conll"
    meantime = "meantime"
    propbank = "propbank"


def convert(
    corpus: Annotated[Corpus, Argument(help="The layout of the folder.")],
    folder: Annotated[Path, Argument(help="The corpus as published, or a CoNLL file.")],
    output: Annotated[Path, Option("--output", "-o", help="Folder for a file per split.")],
    check: Annotated[bool, Option(help="Insist on the published mention counts.")] = True,
    catch_all: Annotated[bool, Option(help="Keep GVC's cluster 0, which is no event.")] = False,
) -> None:
    """Convert a labelled corpus to JSON Lines."""
    from ..formats import conll, ecbplus, fcc, gvc, meantime, propbank
    from ..formats.jsonl import write_jsonl

    readers: dict[Corpus, Callable[[], dict[str, list[Record]]]] = {
        Corpus.ecbplus: lambda: ecbplus.read_ecbplus(folder),
        Corpus.gvc: lambda: gvc.read_gvc(folder, catch_all=catch_all),
        Corpus.fcc: lambda: fcc.read_fcc(folder),
        Corpus.conll: lambda: {"all": conll.read_conll(folder)},
        Corpus.meantime: lambda: {"all": meantime.read_meantime(folder)},
        Corpus.propbank: lambda: {"all": propbank.read_propbank(folder)},
    }
    splits = readers[corpus]()
    if not any(splits.values()):
        raise InputError(f"{folder}: found no document in the layout of {corpus}.")
    published = {Corpus.ecbplus: ecbplus.MENTION_COUNTS, Corpus.gvc: gvc.MENTION_COUNTS}
    if check and (expected := published.get(corpus)):
        counted = gvc.read_gvc(folder, catch_all=True) if corpus is Corpus.gvc else splits
        found = {name: sum(len(r.gold.events) for r in own) for name, own in counted.items()}
        if found != expected:
            raise InputError(
                f"{folder}: found {found} mentions, not {expected}. Download it again."
            )
    for name, records in splits.items():
        write_jsonl(output / f"{name}.jsonl", records)
        mentions = sum(len(record.gold.events) for record in records)
        print(f"{output / name}.jsonl: {len(records):,} documents, {mentions:,} mentions")
