"""`cdcr parse`, `cdcr teach` and `cdcr distil`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import corpora, options

Inputs = Annotated[list[Path], Argument(help="Files of records.")]


def parse(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", help="The .spacy file to write.")],
    parser: Annotated[str, Option(help="A spaCy pipeline with a parser and NER.")],
) -> None:
    """Run a dependency parser, for `cdcr teach` to learn from."""
    import spacy
    from spacy.tokens import DocBin
    from tqdm import tqdm

    from ..formats.inputs import find_files, read_records
    from ..training.parsing import parse_records

    records = read_records(find_files(inputs)[0])
    docs = parse_records(spacy.load(parser), records)
    DocBin(docs=tqdm(docs, "Parsing", len(records), disable=None)).to_disk(output)


def teach(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", help="The JSON Lines file to write.")],
    tagger: Annotated[str, Option(help="A trained pipeline with `cdcr_spans`.")],
    parses: Annotated[Path, Option(help="What `cdcr parse` wrote for these records.")],
    lang: Annotated[str, Option(help="The language of the records.")] = "en",
    verbs: Annotated[
        bool, Option("--verbs", help="Take the parser's main verbs as actions.")
    ] = False,
) -> None:
    """Label every sentence with spans from a larger tagger and links from a parser."""
    import spacy
    from spacy.tokens import DocBin
    from tqdm import tqdm

    from ..formats.inputs import find_files, read_records
    from ..formats.jsonl import write_jsonl
    from ..training.teaching import teach_records

    records, nlp = read_records(find_files(inputs)[0]), spacy.blank(lang)
    trees = {doc.text: doc for doc in DocBin().from_disk(parses).get_docs(nlp.vocab)}
    taught = teach_records(
        spacy.load(tagger).get_pipe("cdcr_spans"), nlp, trees, records, verbs=verbs
    )
    write_jsonl(output, tqdm(taught, "Labelling", len(records), disable=None))


def distil(
    config: Annotated[Path, Argument(help="A config such as configs/distil.cfg.")],
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", help="The .safetensors file to write.")],
    changes: corpora.Changes = None,
    device: options.Device = "auto",
) -> None:
    """Teach an encoder what larger ones know, on unlabelled text."""
    from ..devices import choose_device
    from ..formats.inputs import find_files, read_records
    from ..training import distilling

    settings, records = corpora.read_config(config, changes), read_records(find_files(inputs)[0])
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(distilling.distil(settings, records, choose_device(device)))
    print(f"Wrote {output}")
