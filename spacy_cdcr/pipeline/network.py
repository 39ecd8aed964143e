"""A model's encoder and heads, loaded: Docs in, annotated Docs out."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from spacy.tokens import Doc

from ..annotations import layout
from ..bundle import DISTILLED, Bundle
from ..devices import fast_dtype, release_memory
from ..lang import action_lemma
from ..offsets import Link, Offsets, enclosing, overlaps
from .encoder import Encoder, WordBatch
from .heads import head_from_bytes, unwrap
from .linker import build_linker
from .sentences import Sentence, split_sentences
from .tagger import build_tagger
from .vectors import POOLED, LemmaVectors, pool_vectors

# Roughly what passes through the allocator.
_BYTES_A_WORD = 2048


class Network:
    def __init__(self, bundle: Bundle, device: torch.device) -> None:
        self.id = bundle.annotator_id
        self.encoder = Encoder(
            bundle.encoder, bundle.meta["encoder"]["layers"], distilled=bundle.files.get(DISTILLED)
        )
        self.encoder.device = device
        self.tagger = build_tagger(self.encoder, **bundle.meta["spans"])
        self.linker = build_linker(self.encoder, **bundle.meta["roles"])
        for name, model in (("spans", self.tagger), ("roles", self.linker)):
            head_from_bytes(unwrap(model), bundle.files[f"{name}.safetensors"], device)
            unwrap(model).project.to(fast_dtype(device))
        self.lemma_vectors = LemmaVectors(self.encoder)

    def annotate(self, docs: Sequence[Doc], *, add_detected: bool) -> None:
        by_doc = [_with_given_arguments(doc, split_sentences(doc)) for doc in docs]
        for batch in self.encoder.batches([s for sentences in by_doc for s in sentences]):
            self._annotate_batch(batch, add_detected)
        lemmas = [
            [action_lemma(text, span, doc.lang_) for s in sentences for span in s.spans["action"]]
            for doc, sentences in zip(docs, by_doc)
            for text in [layout.text_of(doc)]
        ]
        known = self.lemma_vectors([name for names in lemmas for name in names])
        none = np.zeros((0, self.encoder.width), np.int8)
        for doc, sentences, names in zip(docs, by_doc, lemmas):
            vectors = {n: np.vstack([none, *(s.vectors[n] for s in sentences)]) for n in POOLED}
            vectors["lemma"] = np.vstack([none, *(known[name] for name in names)])
            self._write(doc, sentences, vectors)
        release_memory(sum(map(len, docs)) * _BYTES_A_WORD)

    def _annotate_batch(self, batch: WordBatch, add_detected: bool) -> None:
        givens = [sentence.spans for sentence in batch.sentences]
        unwrap(self.tagger).annotate(batch, self.tagger.predict(batch))
        for sentence, given in zip(batch.sentences, givens):
            sentence.detected = sentence.spans["action"]
            actions = given.get("action", [])
            # The linker sees the detected actions too, as it did in training.
            for kind, found in sentence.spans.items():
                sentence.spans[kind] = (
                    given[kind] if kind in given and kind != "action" else _apart(found, actions)
                )
            sentence.spans["action"] = sorted(actions + sentence.spans["action"])
            for kind, spans in sentence.given_arguments.items():
                sentence.spans[kind] = sorted(spans + _apart(sentence.spans[kind], spans))
        unwrap(self.linker).annotate(batch, self.linker.predict(batch))
        for sentence, given in zip(batch.sentences, givens):
            if "action" in given and not add_detected:
                sentence.spans["action"] = given["action"]
                sentence.links = [link for link in sentence.links if link[0] in given["action"]]
        pool_vectors(batch, self.encoder)

    def _write(self, doc: Doc, sentences: list[Sentence], vectors: dict[str, np.ndarray]) -> None:
        layout.write_spans(doc, "sentence", (sentence.offsets for sentence in sentences))
        for kind in layout.KINDS:
            layout.write_spans(doc, kind, (span for s in sentences for span in s.spans[kind]))
        layout.write_links(doc, _links(doc, sentences))
        detected = [span for sentence in sentences for span in sentence.detected]
        layout.write_encoding(doc, self.id, layout.Encoding(detected, vectors))


def _given_arguments(doc: Doc) -> dict[Offsets, dict[str, list[Offsets]]]:
    """By action and kind, for the kinds that came with the action."""
    return {
        action: {
            k: [(a, b) for a, b in given[f"{k}s"]]
            for k in layout.ARGUMENT_KINDS
            if f"{k}s" in given
        }
        for action, given in layout.read_given(doc).items()
    }


def _with_given_arguments(doc: Doc, sentences: list[Sentence]) -> list[Sentence]:
    by_offsets = {sentence.offsets: sentence for sentence in sentences}
    bounds = list(by_offsets)
    for arguments in _given_arguments(doc).values():
        for kind, spans in arguments.items():
            for span in spans:
                own = by_offsets[enclosing(span, bounds)].given_arguments
                own[kind] = sorted({span, *own.get(kind, ())})
    return sentences


def _links(doc: Doc, sentences: list[Sentence]) -> Iterator[Link]:
    """Arguments of a kind that came with an action replace those that the linker found."""
    given = _given_arguments(doc)
    for sentence in sentences:
        for action, span in sentence.links:
            if not any(span in sentence.spans[kind] for kind in given.get(action, ())):
                yield action, span
        for action in sentence.spans["action"]:
            yield from ((action, x) for spans in given.get(action, {}).values() for x in spans)


def _apart(spans: list[Offsets], others: list[Offsets]) -> list[Offsets]:
    return [span for span in spans if not overlaps(span, others)]
