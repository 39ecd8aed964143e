import pytest
import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_cdcr.annotations import layout

TEXT = "Divers raised the wreck near Oban while crowds cheered."
SPANS = {
    "action": [(7, 13), (47, 54)],
    "participant": [(0, 6), (18, 23), (40, 46)],
    "time": [],
    "location": [(29, 33)],
}
LINKS = [((7, 13), (0, 6)), ((7, 13), (18, 23)), ((7, 13), (29, 33)), ((47, 54), (40, 46))]


@pytest.fixture(scope="module")
def trained():
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("cdcr_spans")
    nlp.add_pipe("cdcr_roles")
    reference = nlp.make_doc(TEXT)
    for kind, spans in SPANS.items():
        layout.write_spans(reference, kind, spans)
    layout.write_links(reference, LINKS)
    examples = [Example(nlp.make_doc(TEXT), reference)]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.003)
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    return nlp


def test_overfits_and_reloads(trained, tmp_path):
    trained.to_disk(tmp_path)
    for nlp in (trained, spacy.load(tmp_path)):
        doc = nlp(TEXT)
        assert {kind: layout.read_spans(doc, kind) for kind in SPANS} == SPANS
        assert layout.read_links(doc) == LINKS


def test_nothing_to_decide(trained):
    assert [doc._.cdcr.mentions for doc in trained.pipe(["", " "])] == [[], []]


def test_several_processes(trained):
    docs = trained.pipe([TEXT] * 2, n_process=2, batch_size=1)
    assert [layout.read_links(doc) for doc in docs] == [LINKS] * 2
