import pytest
import spacy
import torch

from spacy_cdcr import Resolver
from spacy_cdcr.evaluation.metrics import coreference_scores

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def test_features_equal_the_cpus(make_docs):
    cpu, gpu = (Resolver.load("en", device=device) for device in ("cpu", "cuda"))
    docs = list(cpu.annotator.pipe(make_docs()))
    one, other = (resolver.score_pairs(docs).scored for resolver in (cpu, gpu))
    values = gpu.system.features(other.table, one.pairs)
    assert values.is_cuda
    assert torch.allclose(
        values.cpu(),
        cpu.system.features(one.table, one.pairs),
        rtol=1e-2,
        atol=1e-2,
        equal_nan=True,
    )


def test_events_match_the_cpus(make_docs):
    one, other = (
        {
            (m.doc_id, m.start_char): e.id
            for e in Resolver.load("en", device=device).resolve(make_docs())
            for m in e.mentions
        }
        for device in ("cpu", "cuda")
    )
    assert coreference_scores(one, other)["conll"] > 0.95


def test_docs_keep_no_gpu_memory(articles):
    nlp = spacy.blank("en")
    nlp.add_pipe("cdcr", config={"device": "cuda"})
    nlp(articles[0]["text"])
    before = torch.cuda.memory_allocated()
    docs = list(nlp.pipe(article["text"] for article in articles))
    assert before > 0 and torch.cuda.memory_allocated() == before and docs[0]._.cdcr.mentions
