import pytest
import torch

from spacy_cdcr.pipeline import encoder
from spacy_cdcr.pipeline.sentences import split_sentences


@pytest.mark.parametrize("machine", ["x86_64", "arm64"])
def test_the_fused_pass_equals_the_librarys(nlp, articles, monkeypatch, machine):
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr(encoder, "fast_dtype", lambda device: torch.float32)
    fused, plain = (encoder.Encoder("sentence-transformers/all-MiniLM-L6-v2") for _ in range(2))
    plain._fused = None
    sentences = split_sentences(nlp.make_doc(articles[0]["text"] + " Antidisestablishmentarians!"))
    [one], [other] = fused.batches(sentences), plain.batches(sentences)
    assert fused._fused and torch.allclose(one.vectors, other.vectors, atol=1e-3)
