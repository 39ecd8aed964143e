"""`cdcr convert`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError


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

    if corpus is Corpus.gvc:
        splits, expected = gvc.read_gvc(folder, catch_all=catch_all), gvc.MENTION_COUNTS
        counted = gvc.read_gvc(folder, catch_all=True)
    elif corpus is Corpus.ecbplus:
        splits, expected = ecbplus.read_ecbplus(folder), ecbplus.MENTION_COUNTS
        counted = splits
    else:
        reader = {
            "conll": conll.read_conll,
            "meantime": meantime.read_meantime,
            "propbank": propbank.read_propbank,
        }.get(corpus)
        splits, expected, counted = (
            {"all": reader(folder)} if reader else fcc.read_fcc(folder),
            {},
            {},
        )
    if not any(splits.values()):
        raise InputError(f"{folder}: found no document in the layout of {corpus}.")
    found = {name: sum(len(r.gold.events) for r in records) for name, records in counted.items()}
    if check and found != expected:
        raise InputError(f"{folder}: found {found} mentions, not {expected}. Download it again.")
    for name, records in splits.items():
        write_jsonl(output / f"{name}.jsonl", records)
        mentions = sum(len(record.gold.events) for record in records)
        print(f"{output / name}.jsonl: {len(records):,} documents, {mentions:,} mentions")
