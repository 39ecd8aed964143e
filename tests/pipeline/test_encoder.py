import pytest
import safetensors.torch
import torch

from spacy_cdcr import ModelError
from spacy_cdcr.pipeline import encoder
from spacy_cdcr.pipeline.sentences import split_sentences

NAME = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.mark.parametrize("machine", ["x86_64", "arm64"])
def test_the_fused_pass_equals_the_librarys(nlp, articles, monkeypatch, machine):
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr(encoder, "fast_dtype", lambda device: torch.float32)
    fused, plain = (encoder.Encoder(NAME) for _ in range(2))
    plain._fused = None
    sentences = split_sentences(nlp.make_doc(articles[0]["text"] + " Antidisestablishmentarians!"))
    [one], [other] = fused.batches(sentences), plain.batches(sentences)
    assert fused._fused and torch.allclose(one.vectors, other.vectors, atol=1e-3)


def test_merged_adapters_equal_those_that_were_trained(nlp, articles, monkeypatch):
    monkeypatch.setattr(encoder, "fast_dtype", lambda device: torch.float32)
    torch.manual_seed(0)
    sentences = split_sentences(nlp.make_doc(articles[0]["text"]))
    trained = encoder.Encoder(NAME, [1, 2], adapter_rank=4)
    [before] = trained.batches(sentences)
    for weight in trained.adapters.parameters():
        torch.nn.init.normal_(weight, std=0.05)
    saved = safetensors.torch.save(trained.adapters.state_dict(prefix="adapters."))
    merged = encoder.Encoder(NAME, [1, 2], distilled=saved)
    [one], [other] = trained.batches(sentences), merged.batches(sentences)
    assert torch.allclose(one.vectors, other.vectors, atol=1e-3)
    assert not torch.allclose(one.vectors, before.vectors, atol=1e-2)
    with pytest.raises(ModelError, match="other layers"):
        list(encoder.Encoder(NAME, [1, 3], distilled=saved).batches(sentences))
