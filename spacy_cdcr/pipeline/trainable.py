"""`cdcr_spans` and `cdcr_roles`: the two heads as components that `spacy train` can train."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..annotations import layout
from ..offsets import Link, Offsets
from .heads import Head, unwrap
from .sentences import Sentence, split_sentences


class _HeadPipe(TrainablePipe):
    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        self.vocab, self.model, self.name = vocab, model, name
        self.cfg: dict[str, Any] = {}

    @property
    def head(self) -> Head:
        return unwrap(self.model)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """One prediction loads the encoder and sizes the head to it."""
        self.model.predict(next(self.head.encoder.batches([Sentence(["a"], [0])])))

    def predict(self, docs: Iterable[Doc]) -> list[list[Sentence]]:
        by_doc = [split_sentences(doc) for doc in docs]
        for batch in self.head.encoder.batches([s for sentences in by_doc for s in sentences]):
            self.head.annotate(batch, self.model.predict(batch))
        return by_doc

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learns from the reference Docs alone. Dropout is a setting of the model."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if sentences := [s for example in examples for s in split_sentences(example.reference)]:
            batch = self.head.encoder.training_batch(sentences)
            if targets := self.head.targets(batch):
                scores, backprop = self.model.begin_update(batch)
                right = torch.tensor(targets, device=scores.device)
                loss = torch.nn.functional.cross_entropy(scores, right)
                backprop(torch.autograd.grad(loss, scores)[0])
                losses[self.name] += loss.item()
                if sgd:
                    self.finish_update(sgd)
        return losses


class SpanPipe(_HeadPipe):
    def set_annotations(self, docs: Iterable[Doc], by_doc: list[list[Sentence]]) -> None:
        """Fills the span groups that are absent."""
        for doc, sentences in zip(docs, by_doc):
            for kind in layout.KINDS:
                if not layout.has_spans(doc, kind):
                    layout.write_spans(doc, kind, (x for s in sentences for x in s.spans[kind]))

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, float]:
        scores = {kind: PRFScore() for kind in layout.KINDS}
        for example in examples:
            for kind, score in scores.items():
                found: set[Offsets] = set(layout.read_spans(example.predicted, kind))
                score.score_set(found, set(layout.read_spans(example.reference, kind)))
        return {k: v for kind, score in scores.items() for k, v in _named(kind, score).items()}


class RolePipe(_HeadPipe):
    def set_annotations(self, docs: Iterable[Doc], by_doc: list[list[Sentence]]) -> None:
        for doc, sentences in zip(docs, by_doc):
            if layout.has_spans(doc, "action"):
                layout.write_links(doc, (link for s in sentences for link in s.links))

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, float]:
        """Links between the reference's own spans, so that the tagger's errors do not count."""
        references = [example.reference for example in examples]
        score = PRFScore()
        for doc, sentences in zip(references, self.predict(references)):
            found: set[Link] = {link for sentence in sentences for link in sentence.links}
            score.score_set(found, set(layout.read_links(doc)))
        return _named("link", score)


def _named(name: str, score: PRFScore) -> dict[str, float]:
    return {f"cdcr_{name}_{letter}": value for letter, value in score.to_dict().items()}
