import datetime
import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_cdcr import InputError, Resolver

TEXT = "Police arrested two men in Leeds on Tuesday."


def annotations(doc):
    return [
        [span.text for span in (m.action, *m.participants, *m.times, *m.locations)]
        for m in doc._.cdcr.mentions
    ]


def test_finds_an_action_with_its_arguments_and_grounds_them(nlp):
    doc = nlp(TEXT)
    doc._.cdcr.published = datetime.date(2024, 3, 6)
    [mention] = doc._.cdcr.mentions
    assert mention.action.text == "arrested"
    assert [span[-1].text for span in mention.participants] == ["Police", "men"]
    assert (str(mention.date), mention.place.name) == ("2024-03-05", "Leeds")


def test_a_time_of_day_is_on_the_day_that_the_story_names(nlp):
    doc = nlp(
        "A shed burned on Monday. The roof collapsed at 9 p.m. Police arrested a man this morning."
    )
    doc._.cdcr.published = "2024-03-06"
    assert [m.date.start.day for m in doc._.cdcr.mentions] == [4, 4, 6]


def test_reading_never_writes(nlp):
    for doc in (nlp.make_doc(TEXT), nlp(TEXT)):
        before = doc.to_bytes()
        assert doc._.cdcr.id is None
        assert all(m.date is None and m.place for m in doc._.cdcr.mentions)
        assert doc.to_bytes() == before


def test_a_misspelt_field_or_a_bad_date_is_an_error(nlp):
    view = nlp.make_doc(TEXT)._.cdcr
    with pytest.raises(AttributeError):
        view.date = "2024-03-06"
    with pytest.raises(InputError, match="day-first or month-first"):
        view.published = "03/04/2024"


def test_sets_nothing_that_a_host_would(nlp):
    doc = nlp(f"{TEXT} {TEXT}")
    assert len(doc.spans["cdcr_sentences"]) == 2
    assert not any(map(doc.has_annotation, ["SENT_START", "LEMMA", "POS", "DEP", "ENT_IOB"]))
    assert not doc.user_data and all(name.startswith("cdcr_") for name in doc.spans)


def test_given_actions_are_the_only_ones(nlp):
    doc = nlp.make_doc("Police arrested two men after the robbery.")
    doc.spans["cdcr_actions"] = [doc[6:7]]
    assert [m.action.text for m in nlp(doc)._.cdcr.mentions] == ["robbery"]
    doc.spans["cdcr_actions"] = []
    assert nlp(doc)._.cdcr.mentions == []


def test_detected_actions_are_added_on_request():
    nlp = spacy.blank("en")
    nlp.add_pipe("cdcr", config={"add_detected": True})
    doc = nlp.make_doc("Police arrested two men after the robbery.")
    doc.spans["cdcr_actions"] = [doc[5:7]]
    assert [m.action.text for m in nlp(doc)._.cdcr.mentions] == ["arrested", "the robbery"]


def test_running_twice_equals_running_once(nlp):
    doc = nlp(TEXT)
    once = doc.to_bytes()
    assert nlp(doc).to_bytes() == once


def test_a_doc_does_not_depend_on_its_batch(nlp, articles):
    texts = [article["text"] for article in articles]
    for doc, text in zip(nlp.pipe(texts), texts):
        assert annotations(doc) == annotations(nlp(text))


@pytest.mark.parametrize(
    "copy",
    [
        Doc.copy,
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())),
    ],
)
def test_annotations_survive_copying(nlp, make_docs, resolver, events, summary, copy):
    docs = list(nlp.pipe(make_docs()))
    copies = [copy(doc) for doc in docs]
    assert list(map(annotations, copies)) == list(map(annotations, docs))
    assert summary(resolver.resolve(copies)) == summary(events)
    assert all(m.event_id for doc in copies for m in doc._.cdcr.mentions)


def test_several_processes_after_the_parent_has_run(make_docs, summary):
    nlp = spacy.blank("en")
    nlp.add_pipe("cdcr", config={"device": "cpu"})
    resolver = Resolver.from_nlp(nlp)
    events = resolver.resolve(make_docs())
    docs = list(nlp.pipe(make_docs(), n_process=2, batch_size=3))
    assert summary(resolver.resolve(docs)) == summary(events)


def test_a_saved_or_pickled_pipeline_gives_the_same(nlp, make_docs, events, summary, tmp_path):
    nlp.to_disk(tmp_path)
    restored = spacy.blank("en")
    restored.add_pipe("cdcr", config={"model": "replaced by the bytes"})
    restored.from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)), restored):
        docs = loaded.pipe(make_docs(pipeline=loaded))
        assert summary(Resolver.from_nlp(loaded).resolve(docs)) == summary(events)


def test_training_the_host_leaves_it_alone(nlp):
    host = spacy.blank("en")
    host.add_pipe("ner")
    host.add_pipe("cdcr")
    example = Example.from_dict(host.make_doc(TEXT), {"entities": [(27, 32, "GPE")]})
    host.update([example], sgd=host.initialize(lambda: [example]))
    assert annotations(host(TEXT)) == annotations(nlp(TEXT))


def test_every_registered_name_resolves():
    from importlib.metadata import distribution

    points = [p for p in distribution("spacy-cdcr").entry_points if p.name.startswith("cdcr.")]
    assert len(points) > 10
    for point in points:
        assert spacy.registry.get(point.group.removeprefix("spacy_"), point.name) is point.load()
