import json
import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings
from spacy.tokens import DocBin

from spacy_cdcr import Resolver
from spacy_cdcr.cli import main

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    """Finds a file among the real corpora, which are not in the repository."""

    def find(name):
        path = Path(os.environ.get("CDCR_DATA", ROOT.parent / "shared")) / name
        if not path.exists():
            pytest.skip(f"{name} is not in the folder that CDCR_DATA names")
        return path

    return find


@pytest.fixture(scope="session")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("cdcr")
    return nlp


@pytest.fixture(scope="session")
def resolver(nlp):
    return Resolver.from_nlp(nlp)


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples" / "articles.jsonl"


@pytest.fixture(scope="session")
def articles(examples):
    return [json.loads(line) for line in examples.read_text().splitlines()]


@pytest.fixture(scope="session")
def make_docs(nlp, articles):
    """Tokenized Docs with their metadata, by default of the example articles."""

    def make(records=articles, pipeline=nlp):
        docs = [pipeline.make_doc(record["text"]) for record in records]
        for doc, record in zip(docs, records):
            view = doc._.cdcr
            view.id, view.published = record.get("id"), record.get("date")
            view.title, view.source = record.get("title"), record.get("source")
        return docs

    return make


@pytest.fixture(scope="session")
def docbins(make_docs, tmp_path_factory):
    """The example articles in four files, not yet annotated."""
    folder, docs = tmp_path_factory.mktemp("docbins"), make_docs()
    for number in range(4):
        DocBin(docs=docs[3 * number : 3 * number + 3]).to_disk(folder / f"{number}.spacy")
    return folder


@pytest.fixture(scope="session")
def events(resolver, make_docs):
    return resolver.resolve(make_docs())


@pytest.fixture(scope="session")
def summary():
    """What two runs must agree on."""

    def summarise(events):
        return {e.id: {(m.doc_id, m.start_char, m.end_char) for m in e.mentions} for e in events}

    return summarise


@pytest.fixture
def cdcr(capsys):
    """Runs the command line and gives its exit code, output and error output."""

    def run(*args):
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return stop.value.code, *capsys.readouterr()

    return run
