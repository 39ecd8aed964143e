import os

import numpy as np
import pytest
import spacy
import torch
from thinc.api import use_ops

from spacy_cdcr import Resolver, Store
from spacy_cdcr.evaluation.metrics import coreference_scores
from spacy_cdcr.pipeline.encoder import Encoder

pytestmark = pytest.mark.usefixtures("gpu")


def assignment(events):
    return {(m.doc_id, m.start_char): event.id for event in events for m in event.mentions}


@pytest.mark.parametrize(
    "mistake", [np.asarray, torch.Tensor.numpy, torch.ones(2).add, torch.ones(2).__getitem__]
)
def test_mixing_devices_fails(mistake):
    with pytest.raises((TypeError, RuntimeError), match="device"):
        mistake(torch.tensor([0, 1], device="cuda"))


def test_features_equal_the_cpus(make_docs):
    cpu, gpu = (Resolver.load("en", device=device) for device in ("cpu", "cuda"))
    docs = list(cpu.annotator.pipe(make_docs()))
    one, other = (resolver.score_pairs(docs).scored for resolver in (cpu, gpu))
    values = gpu.system.features(other.table, one.pairs)
    assert values.is_cuda
    expected = cpu.system.features(one.table, one.pairs)
    assert torch.allclose(values.cpu(), expected, rtol=1e-2, atol=1e-2, equal_nan=True)


@pytest.mark.parametrize("model", ["en", "multilingual"])
def test_events_match_the_cpus(make_docs, model):
    one, other = (
        assignment(Resolver.load(model, device=device, lang="en").resolve(make_docs()))
        for device in ("cpu", "cuda")
    )
    assert coreference_scores(one, other)["conll"] > 0.95


def test_corrections_and_explanations(make_docs):
    resolver = Resolver.load("en", device="cuda")
    one, *_, other = resolver.resolve(docs := make_docs())[0].mentions
    assert resolver.explain(docs, one, other).same_event
    apart = ["cannot", one.doc_id, one.start_char, other.doc_id, other.start_char]
    assert not resolver.explain(
        resolver.score_pairs(docs, corrections=[apart]), one, other
    ).same_event


def test_a_store_filled_on_the_gpu_goes_on_without_it(make_docs, articles, tmp_path):
    for device, docs in (("cuda", make_docs()[::2]), ("cpu", make_docs()[1::2])):
        with Store(tmp_path / "store.db", device=device) as store:
            assert store.add(docs).new == len(docs)
    with Store(tmp_path / "store.db", device="cuda") as store:
        assert max(event.coverage for _, event in store.lookup(articles[0]["text"])) > 1


def test_an_encoder_follows_thinc_and_fetches_no_kernels():
    with use_ops("cupy"):
        transformer = Encoder("sentence-transformers/all-MiniLM-L6-v2").transformer
    assert transformer.device.type == "cuda" and not transformer.use_kernels


def test_forked_processes_leave_the_gpu_to_the_parent(make_docs, monkeypatch):
    if not torch.cuda.is_available():
        parent = os.getpid()
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "_is_in_bad_fork", lambda: os.getpid() != parent)
    auto, named = spacy.blank("en"), spacy.blank("en")
    auto.add_pipe("cdcr")
    named.add_pipe("cdcr", config={"device": "cuda"})
    resolver = Resolver.from_nlp(auto)
    expected = assignment(resolver.resolve(make_docs()))
    assert resolver.device.type == "cuda"
    found = assignment(resolver.resolve(auto.pipe(make_docs(), n_process=2, batch_size=3)))
    assert coreference_scores(expected, found)["conll"] > 0.95
    named("A fire broke out.")
    with pytest.raises(ValueError, match="forked process cannot use the device 'cuda'"):
        list(named.pipe(make_docs(), n_process=2))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a real GPU")
def test_docs_keep_no_gpu_memory(articles):
    nlp = spacy.blank("en")
    nlp.add_pipe("cdcr", config={"device": "cuda"})
    nlp(articles[0]["text"])
    before = torch.cuda.memory_allocated()
    docs = list(nlp.pipe(article["text"] for article in articles))
    assert before > 0 and torch.cuda.memory_allocated() == before and docs[0]._.cdcr.mentions
