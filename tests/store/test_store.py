import multiprocessing
import os
import sqlite3
from contextlib import closing

import pytest

from spacy_cdcr import InputError, Store
from spacy_cdcr.evaluation.metrics import coreference_scores


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "news.db") as store:
        yield store


def assignments(events):
    return {(m.doc_id, m.start_char): event.id for event in events for m in event.mentions}


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def test_grows_to_the_same_events_and_ids_stay(store, make_docs, events):
    earlier = {}
    for doc in make_docs():
        store.add(doc)
        now = assignments(store.events())
        assert all(
            now[key] == name or store.event(name).id == now[key] for key, name in earlier.items()
        )
        earlier = now | earlier
    assert coreference_scores(assignments(events), now)["conll"] > 0.9


def test_an_old_id_leads_to_the_merged_event(store, make_docs):
    store.add(make_docs()[:2])
    one, other, third = (event.id for event in store.events()[:3])
    with store.database.transaction(writing=True):
        store.database.merge(one, other)
        store.database.merge(other, third)
    assert store.event(one).id == store.event(other).id == third


def test_adding_again_changes_nothing(store, make_docs):
    store.add(make_docs())
    before = store.database.path.read_bytes()
    assert vars(store.add(make_docs())) == {"new": 0, "replaced": 0, "unchanged": 12}
    assert store.database.path.read_bytes() == before


def test_a_changed_document_replaces_its_old_self(store, make_docs, articles):
    store.add(make_docs(articles[:3]))
    before = assignments(store.events())
    changed = {**articles[2], "text": articles[2]["text"] + " The mayor resigned."}
    assert store.add(make_docs([changed])).replaced == 1
    after = assignments(store.events())
    assert len(after) == len(before) + 1 and before.items() <= after.items()


def test_unnamed_copies_from_two_sources_are_both_kept(store, make_docs, articles):
    copies = [{"text": articles[0]["text"], "source": source} for source in "aba"]
    assert [store.add(doc).new for doc in make_docs(copies)] == [1, 1, 0]
    assert store.events()[0].sources in (["a", "b"], ["b", "a"])


def test_removal_leaves_no_text_and_keeps_ids(store, make_docs):
    store.add(make_docs())
    before = assignments(store.events())
    with pytest.raises(InputError, match="Nothing was removed"):
        store.remove("leeds-fire-1", "unknown")
    store.remove("leeds-fire-1")
    assert assignments(store.events()) == {
        k: v for k, v in before.items() if k[0] != "leeds-fire-1"
    }
    assert b"leeds-fire-1" not in store.database.path.read_bytes()


def test_a_lookup_finds_events_and_stores_nothing(store, make_docs):
    assert store.lookup("A fire broke out.") == []
    store.add(make_docs())
    before = store.database.path.read_bytes()
    found = {
        m.text: e for m, e in store.lookup("The earthquake in Arequipa, Peru killed four people.")
    }
    assert {m.doc_id for m in found["earthquake"].mentions} == {
        "arequipa-quake-1",
        "arequipa-quake-2",
    }
    assert store.lookup("") == [] and store.database.path.read_bytes() == before


def test_commands(cdcr, examples, resolver, tmp_path):
    path = tmp_path / "news.db"
    assert "12 documents added" in cdcr("add", path, examples)[1]
    assert cdcr("remove", path, "ferry-strike-1")[0] == 0
    assert "fire\te" in cdcr("lookup", path, "The Brackwell warehouse fire in Leeds spread.")[1]
    assert "11 documents" in cdcr("export", path, "-o", tmp_path / "out")[1]
    docs = [doc for doc, _ in resolver.read(tmp_path / "out" / "docs.spacy")]
    assert len(docs) == 11 and all(m.event_id for doc in docs for m in doc._.cdcr.mentions)
    assert "made with the model en" in cdcr("add", path, examples, "--model", "multilingual")[2]
    assert "no such store" in cdcr("export", tmp_path / "gone.db", "-o", tmp_path / "x")[2]


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 99", "Upgrade"), ("PRAGMA application_id = 1", "another program")],
)
def test_a_foreign_or_newer_file_is_refused(store, make_docs, change, message):
    store.add(make_docs()[:1])
    store.database.connection.execute(change)
    with pytest.raises(InputError, match=message):
        Store(store.database.path)


def add_in_child(path, docs, die_at=None):
    """`die_at` counts the SQL statements before the process is killed."""
    store, seen = Store(path), []

    def count(statement):
        seen.append(statement)
        if len(seen) == die_at or (die_at == -1 and statement == "COMMIT"):
            os.kill(os.getpid(), 9)

    store.database.connection.execute("PRAGMA cache_size = 1")
    store.database.connection.set_trace_callback(count)
    store.add(docs)


def start(*args):
    child = multiprocessing.get_context("fork").Process(target=add_in_child, args=args)
    child.start()
    return child


@pytest.mark.parametrize("die_at", [2, 30, 300, 500, -1])
def test_a_killed_add_leaves_the_store_as_it_was(nlp, make_docs, tmp_path, die_at):
    docs, path = list(nlp.pipe(make_docs())), tmp_path / "news.db"
    with Store(path) as store:
        store.add(docs[::2])
    before, child = dump(path), start(path, docs[1::2], die_at)
    child.join()
    assert child.exitcode == -9 and dump(path) == before


def test_two_writers_lose_nothing(nlp, make_docs, tmp_path):
    docs, path = list(nlp.pipe(make_docs())), tmp_path / "news.db"
    for child in [start(path, docs[::2]), start(path, docs[1::2])]:
        child.join()
        assert child.exitcode == 0
    with Store(path) as store:
        assert len(assignments(store.events())) == sum(len(doc._.cdcr.mentions) for doc in docs)
        assert store.events()[0].coverage == 3
