"""Model-made labels for every sentence, so that the small heads see far more than people marked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations import layout
from ..errors import InputError
from ..formats.records import Gold, Record
from ..lang import language_data
from ..offsets import Offsets, overlaps
from ..pipeline.sentences import Sentence
from .dependencies import links_from_tree
from .sentences import labelled_sentences

_ENTITY_KINDS = {
    "PERSON": "participant",
    "ORG": "participant",
    "DATE": "time",
    "TIME": "time",
    "GPE": "location",
    "LOC": "location",
    "FAC": "location",
}


def teach_records(
    tagger: Any, nlp: Language, trees: Mapping[str, Doc], records: Sequence[Record], *, verbs: bool
) -> Iterator[Record]:
    """`trees` holds the parse of each text, and `nlp` is for its language. Gold spans are kept.
    With `verbs`, the parser's main verbs are actions, for a tagger that is new to the language."""
    for batch in minibatch(records, 32):
        tagged = tagger.predict([nlp.make_doc(record.text) for record in batch])
        for record, sentences in zip(batch, tagged):
            if record.text not in trees:
                raise InputError(f"The record '{record.id}' was not parsed. Run `cdcr parse`.")
            marked = {s.offsets: s for s in labelled_sentences(nlp, record, record.gold.labelled)}
            gold = Gold(spans={kind: [] for kind in layout.KINDS})
            for sentence in (marked.get(s.offsets, s) for s in sentences):
                if verbs:
                    _add_verbs(sentence, trees[record.text])
                _add_entities(sentence, trees[record.text], nlp.vocab.lang)
                gold.labelled.append(sentence.offsets)
                gold.links += links_from_tree(sentence, trees[record.text])
                for kind, spans in sentence.spans.items():
                    gold.spans[kind] += sorted(spans)
            yield replace(record, mentions=None, gold=gold)


def _add_verbs(sentence: Sentence, tree: Doc) -> None:
    """A verb takes in a particle right after it. Function words and names are no actions."""
    words = layout.span_at(tree, sentence.offsets)
    verbs = []
    for verb in (word for word in words if word.pos_ == "VERB" and word.dep_ != "amod"):
        joined = any(word.i == verb.i + 1 and word.dep_ == "compound:prt" for word in verb.rights)
        span = tree[verb.i : verb.i + 1 + joined]
        verbs.append((span.start_char, span.end_char))
    nouns = [
        span for span in sentence.spans["action"] if layout.span_at(tree, span).root.pos_ == "NOUN"
    ]
    for kind, spans in sentence.spans.items():
        sentence.spans[kind] = [
            x for x in (nouns if kind == "action" else spans) if not overlaps(x, verbs)
        ]
    sentence.spans["action"] += verbs


def _add_entities(sentence: Sentence, tree: Doc, lang: str) -> None:
    """Names and dates that no span touches. ECB+ leaves out many, such as datelines."""
    taken: list[Offsets] = [span for spans in sentence.spans.values() for span in spans]
    for entity in layout.span_at(tree, sentence.offsets).ents:
        span, kind = (entity.start_char, entity.end_char), _ENTITY_KINDS.get(entity.label_)
        if kind == "time":
            pattern = language_data(lang)["times"]["no_date"]
            if re.search(pattern, entity.text.lower()) or re.fullmatch(r"\d\d?", entity.text):
                continue
        if kind and not overlaps(span, taken) and entity.text == entity.text.strip():
            sentence.spans[kind].append(span)
