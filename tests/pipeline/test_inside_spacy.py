"""The places where spaCy plugins usually break."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_cdcr import InputError, Resolver

TEXT = "The New York police arrested two men on Tuesday. A judge released them in Leeds."
HOST_ATTRIBUTES = ["TAG", "POS", "HEAD", "DEP", "LEMMA", "ENT_IOB", "ENT_TYPE", "SENT_START"]


def links(doc):
    return {
        m.action.text: [s.text for s in (*m.participants, *m.times, *m.locations)]
        for m in doc._.cdcr.mentions
    }


def host_with_transformer():
    host = spacy.blank("en")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    host.add_pipe("transformer", config={"model": {"name": name}})
    host.add_pipe("sentencizer")
    host.initialize()
    return host


@pytest.mark.parametrize("name", ["transformer", "en_core_web_sm", "en_core_web_trf"])
def test_a_hosts_annotations_are_the_same_with_us(nlp, name):
    host = host_with_transformer() if name == "transformer" else pytest.importorskip(name).load()

    def theirs(doc):
        states = doc._.trf_data.tensors[0].tolist() if name == "transformer" else None
        return doc.to_array(HOST_ATTRIBUTES).tolist(), doc.tensor.tolist(), states

    alone = theirs(host(TEXT))
    for position in ({"first": True}, {"after": 0}, {"last": True}):
        host.add_pipe("cdcr", **position)
        doc = host(TEXT)
        assert theirs(doc) == alone and links(doc) == links(nlp(TEXT))
        host.remove_pipe("cdcr")


def test_threads_share_a_pipeline(nlp, articles):
    fresh, texts = spacy.blank("en"), [article["text"] for article in articles] * 2
    fresh.add_pipe("cdcr")
    with ThreadPoolExecutor(4) as pool:
        assert list(map(links, pool.map(fresh, texts))) == list(map(links, nlp.pipe(texts)))


def test_spawned_processes(nlp, monkeypatch):
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context("spawn"))
    docs = nlp.pipe([TEXT] * 2, n_process=2, batch_size=1)
    assert list(map(links, docs)) == [links(nlp(TEXT))] * 2


def test_a_memory_zone_frees_its_words_and_events_outlive_it(nlp, resolver):
    expected = links(nlp(TEXT))
    with nlp.memory_zone():
        events = resolver.resolve(nlp.pipe([TEXT, "Zyxwort inspectors closed the mill."]))
    assert "Zyxwort" not in nlp.vocab.strings and links(nlp(TEXT)) == expected
    assert any("Zyxwort" in event.sentence for event in events)


def test_spacys_own_commands(root, nlp, tmp_path):
    DocBin(docs=[nlp.make_doc(TEXT)]).to_disk(tmp_path / "dev.spacy")
    script = (
        "from spacy.cli import app; import sys\n"
        "for line in sys.argv[1:]: app(line.split(), standalone_mode=False)"
    )
    commands = [
        f"assemble {root / 'configs/pipeline.cfg'} built",
        "debug config built/config.cfg --paths.train dev.spacy --paths.dev dev.spacy",
        "evaluate built dev.spacy",
    ]
    run = subprocess.run(
        [sys.executable, "-c", script, *commands], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0 and "Config is valid" in run.stdout and "SPEED" in run.stdout, (
        run.stderr
    )


def retokenized(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    return doc


def resolved_links(resolver, doc):
    events = resolver.resolve(doc)
    assert {m.text for e in events for m in e.mentions} == set(links(doc))
    return links(doc)


@pytest.mark.parametrize(
    "change",
    [
        retokenized,
        lambda doc: Doc(doc.vocab).from_json(doc.to_json()),
        lambda doc: Doc.from_docs([Doc(doc.vocab, ["Blue", "."], [False, True]), doc]),
    ],
)
def test_links_are_right_after_spacy_rebuilds_a_doc(nlp, resolver, change):
    expected, doc = links(nlp(TEXT)), change(nlp(TEXT))
    assert all(spans in ([], expected[action]) for action, spans in links(doc).items())
    assert resolved_links(resolver, doc) == expected
    assert links(next(DocBin(docs=[doc]).get_docs(doc.vocab))) == expected


def test_a_span_as_a_doc_is_annotated_afresh(nlp, resolver):
    part = nlp(TEXT)[10:].as_doc()
    assert resolved_links(resolver, part) == links(nlp(part.text))


def test_edited_spans_are_followed(nlp, resolver):
    doc = nlp(TEXT)
    doc._.cdcr.id = "kept"
    doc.spans["cdcr_actions"] = list(doc.spans["cdcr_actions"])[1:]
    doc.spans["cdcr_locations"] = []
    assert list(links(doc)) == ["released"] and "Leeds" not in links(doc)["released"]
    assert "Leeds" not in resolved_links(resolver, doc)["released"] and doc._.cdcr.id == "kept"


@pytest.mark.parametrize(
    "text", ["", " \n\t", "a", "🔥", "地震が発生した。", "x" * 9000, "\x00\u200b", "[SEP]"]
)
def test_odd_documents(nlp, resolver, text):
    doc = nlp(f"{text}\nPolice arrested a man.")
    assert links(doc)["arrested"][0] == "Police"
    assert sum(len(e.mentions) for e in resolver.resolve([doc, nlp(text)])) >= 1


def test_a_sentence_of_5000_words_is_read_to_its_end(nlp):
    doc = nlp("police arrested a man, and " * 1000)
    assert sum(m.action.text == "arrested" for m in doc._.cdcr.mentions) >= 990
    assert doc._.cdcr.mentions[-1].offsets[0] > len(doc.text) - 30


def test_a_million_characters_are_read_to_their_end(nlp, resolver):
    text = "Blue, red and green are colours of the spectrum.\n" * 20_000
    doc = nlp(text.ljust(1_000_000 - len(TEXT), "\n") + TEXT)
    assert {"arrested", "released"} <= {m.text for e in resolver.resolve(doc) for m in e.mentions}


def test_an_application_that_does_not_use_us_loads_nothing():
    script = "import spacy, sys; spacy.blank('en')('a'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "spacy_cdcr.factories" in loaded
    assert not {"xgboost", "dateparser", "simplemma", "spacy_cdcr.bundle"} & set(loaded)


def test_help_and_scoring_load_no_model():
    script = "import sys, spacy_cdcr.cli, spacy_cdcr.evaluation.metrics; print(*sys.modules)"
    assert not {"torch", "spacy"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )


@pytest.mark.parametrize("device", ["cuda:9", "tpu"])
def test_a_missing_device_is_a_clear_error(device):
    with pytest.raises(InputError, match=device):
        Resolver.load("en", device=device)
