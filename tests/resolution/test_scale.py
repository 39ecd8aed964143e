"""What only a large collection meets, brought about in a small one."""

import catalogue
import numpy as np
import pytest
import srsly
import torch

from spacy_cdcr import Resolver
from spacy_cdcr.formats.docbins import to_doc
from spacy_cdcr.formats.inputs import read_records
from spacy_cdcr.formats.records import Record
from spacy_cdcr.resolution import neighbours


@pytest.fixture
def docs(nlp, make_docs):
    return list(nlp.pipe(make_docs()))


@pytest.fixture
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_batches_in_threads_equal_one_batch(docs, summary, two_cores, monkeypatch):
    resolver = Resolver.load("en", device="cpu")
    whole, events = resolver.score_pairs(docs).scored.probabilities, resolver.resolve(docs)
    monkeypatch.setattr("spacy_cdcr.resolution.pairs.PAIRS_AT_ONCE", 300)
    monkeypatch.setattr("spacy_cdcr.resolution.scorers.graph._BLOCK", 16)
    monkeypatch.setattr("spacy_cdcr.resolution.columns._CPU_CHUNK", 4)
    collection = resolver.score_pairs(docs)
    assert len(collection) > 3 * 300
    assert np.allclose(collection.scored.probabilities, whole, atol=1e-4)
    assert summary(resolver.cluster(collection)) == summary(events)
    assert torch.get_num_threads() == 2


def test_the_index_gives_the_exact_searchs_events(
    resolver, make_docs, data, summary, monkeypatch, capfd
):
    records = read_records([data("corpora/news/wikinews_2019.csv")])[:40]
    docs = list(resolver.annotator.pipe(make_docs([{"text": r.text} for r in records])))
    exact = summary(resolver.resolve(docs))
    monkeypatch.setitem(neighbours.EXACT_UP_TO, resolver.device.type, 1000)
    monkeypatch.setattr(neighbours, "_CELL_SIZE", 64)
    indexed = summary(resolver.resolve(docs))
    linked = [name for name, mentions in exact.items() if len(mentions) > 1]
    assert sum(map(len, exact.values())) > 1000 and not capfd.readouterr().err
    assert np.mean([indexed.get(name) == exact[name] for name in linked]) > 0.95


def test_mentions_further_apart_than_half_precision_counts(resolver):
    def probability(words_between):
        text = f"A fire broke out. {'And so on. ' * (words_between // 4)}The fire was put out."
        record = Record(text, mentions=[(2, 6), (len(text) - 17, len(text) - 13)])
        return resolver.score_pairs(to_doc(record, resolver.nlp)).scored.probabilities[0]

    assert probability(66_000) == pytest.approx(probability(65_000), abs=0.01)


def test_reading_docbins_leaves_srsly_as_it_was(resolver, docbins, monkeypatch):
    resolver.resolve(docbins)
    monkeypatch.setattr("catalogue.REGISTRY", dict(catalogue.REGISTRY))

    def decode(value, chain=None):
        return "decoded"

    srsly.msgpack_decoders.register("later", func=decode)
    assert srsly.msgpack_loads(srsly.msgpack_dumps({})) == "decoded"
