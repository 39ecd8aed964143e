import random

import numpy as np
import pytest
from spacy.tokens import DocBin

from spacy_cdcr import InputError, ModelError, Resolver
from spacy_cdcr.formats.docbins import to_doc
from spacy_cdcr.formats.records import Record


def event_of(events, doc_id, text):
    return next(e for e in events for m in e.mentions if (m.doc_id, m.text) == (doc_id, text))


def test_links_reports_of_one_event(events):
    fire = event_of(events, "leeds-fire-1", "fire")
    assert fire is event_of(events, "leeds-fire-3", "fire")
    assert event_of(events, "arequipa-quake-1", "earthquake") is event_of(
        events, "arequipa-quake-2", "quake"
    )
    assert fire is not event_of(events, "leeds-fire-3", "arrested")
    assert all(0 <= m.confidence <= 1 for e in events for m in e.mentions)


def test_no_event_spans_two_stories(events):
    assert all(len({m.doc_id[:-2] for m in event.mentions}) == 1 for event in events)


@pytest.mark.parametrize("seed", range(3))
def test_order_and_ids_do_not_matter(resolver, make_docs, articles, events, seed):
    shuffled = random.Random(seed).sample(articles, len(articles))
    renamed = [{**article, "id": str(number)} for number, article in enumerate(shuffled)]

    def contents(events):
        return [(e.id, e.label, [(m.sentence, m.start_char) for m in e.mentions]) for e in events]

    assert contents(resolver.resolve(make_docs(renamed))) == contents(events)


def test_white_space_does_not_matter(resolver, make_docs, articles, events):
    saved = [{**a, "text": " " + a["text"].replace("\n", " \r\n\r\n") + "\n"} for a in articles]
    found = resolver.resolve(make_docs(saved))
    assert [event.card() for event in found] == [event.card() for event in events]


def test_docbins_files_and_folders(nlp, resolver, make_docs, events, summary, tmp_path):
    docs = list(nlp.pipe(make_docs()))
    DocBin(docs=docs[:5]).to_disk(tmp_path / "annotated.spacy")
    DocBin(docs=make_docs()[5:]).to_disk(tmp_path / "bare.spacy")
    for source in (DocBin(docs=docs), tmp_path, [str(tmp_path / "bare.spacy"), *docs[:5]]):
        assert summary(resolver.resolve(source)) == summary(events)


def test_annotated_docs_are_not_encoded_again(nlp, make_docs):
    resolver = Resolver.load("en")
    assert resolver.resolve(DocBin(docs=nlp.pipe(make_docs())))
    assert resolver.annotator._network is None


def test_docs_in_memory_learn_their_events_and_ids(nlp, resolver, articles):
    docs = [nlp(article["text"]) for article in (*articles[:2], articles[0])]
    events = resolver.resolve(docs)
    told = {(d._.cdcr.id, m.offsets[0]): m.event_id for d in docs for m in d._.cdcr.mentions}
    assert told == {(m.doc_id, m.start_char): e.id for e in events for m in e.mentions}
    assert len({doc._.cdcr.id for doc in docs}) == 3


def test_a_repeated_id_is_an_error(resolver, make_docs, articles):
    with pytest.raises(InputError, match="Two documents have the id 'a'"):
        resolver.resolve(make_docs([{**article, "id": "a"} for article in articles[:2]]))


@pytest.mark.parametrize("texts", [[], [""], [" \n"], ["Blue."], ["", "Blue, red and green."]])
def test_no_mentions_give_no_events(nlp, resolver, texts):
    assert resolver.resolve(nlp.pipe(texts)) == []


def test_a_single_mention(nlp, resolver):
    [event] = resolver.resolve(nlp("Police arrested a man."))
    assert "Police arrested" in event.label


def test_scores_serve_several_thresholds(resolver, make_docs, events, summary):
    scored = resolver.score_pairs(make_docs())
    assert all(0 <= chance <= 1 and one != other for one, other, chance in scored)
    assert summary(resolver.cluster(scored)) == summary(events)
    counts = [len(resolver.cluster(scored, threshold=t)) for t in (0.1, 0.5, 0.95)]
    assert counts == sorted(set(counts))


def test_saves_and_loads_with_its_threshold(make_docs, summary, tmp_path):
    strict = Resolver.load("en", threshold=0.8)
    strict.save(tmp_path)
    assert Resolver.load(tmp_path).threshold == 0.8
    assert summary(Resolver.load(tmp_path).resolve(make_docs())) == summary(
        strict.resolve(make_docs())
    )


def test_an_unknown_model_names_the_choices():
    with pytest.raises(ModelError, match="bundled model: en"):
        Resolver.load("english")


def test_an_event_of_a_thousand_mentions_comes_out_whole(nlp, resolver):
    pick = random.Random(0).choice
    records = []
    for number in range(1000):
        size = pick(["A strong", "A powerful", "A magnitude 6.3", "A deadly", "A 6.3-magnitude"])
        action = pick(["earthquake", "quake"])
        verb = pick(["struck", "hit", "shook", "rocked", "jolted"])
        where = pick(
            ["Arequipa, Peru", "southern Peru near Arequipa", "the Peruvian city of Arequipa"]
        )
        toll = pick(
            ["killing four people", "damaging 200 houses", "officials said", "cutting power"]
        )
        text = f"{size} {action} {verb} {where} on Wednesday, {toll}. Bulletin {number}."
        span = len(size) + 1, len(size) + 1 + len(action)
        records.append(Record(text, date="2024-10-03", mentions=[span]))
    [event] = resolver.resolve(to_doc(record, nlp) for record in records)
    assert len(event.mentions) == 1000


@pytest.mark.parametrize(("days", "whole"), [((4, 11, 18), False), ((4, 4, 5), True)])
def test_mentions_without_a_date_do_not_join_a_series(nlp, resolver, days, whole):
    dated = [f"The election was held on March {day}, 2024." for day in days]
    texts = [*dated, *(f"The election drew {number} voters." for number in range(900, 930))]
    records = [Record(text, mentions=[(4, 12)]) for text in texts]
    collection = resolver.score_pairs(to_doc(record, nlp) for record in records)

    def middling(pairs):
        return np.full(len(pairs), 0.55, np.float32)

    scored = collection.scored
    scored.probabilities, scored.score_more = middling(scored.pairs), middling
    assert (len(resolver.cluster(collection, threshold=0.2)) == 1) == whole
