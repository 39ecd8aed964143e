import json

import pytest

from spacy_cdcr import InputError
from spacy_cdcr.formats.cat import CatDocument
from spacy_cdcr.formats.conll import read_conll, write_conll
from spacy_cdcr.formats.fcc import read_fcc
from spacy_cdcr.formats.meantime import read_meantime
from spacy_cdcr.formats.propbank import read_propbank


def texts(record, spans):
    return [record.text[start:end] for start, end in spans]


@pytest.mark.parametrize(("corpus", "mentions"), [("ecbplus", "1,780"), ("gvc", "951")])
def test_published_corpora_have_their_counts(cdcr, data, tmp_path, corpus, mentions):
    code, printed, _ = cdcr("convert", corpus, data(f"corpora/{corpus}"), "-o", tmp_path)
    assert code == 0 and printed.endswith(f"{mentions} mentions\n")
    assert not any(
        json.loads(line)["text"].startswith("http") for line in (tmp_path / "test.jsonl").open()
    )


def test_link_corpora(data):
    meantime = read_meantime(data("corpora/meantime-cat"))
    assert len(meantime) == 7 and all(record.date and record.gold.events for record in meantime)
    for records in (meantime, read_propbank(data("corpora/propbank-ewt"))):
        assert sum(len(record.gold.links) for record in records) > 80


def test_xml_entities_are_not_expanded():
    with pytest.raises(InputError, match="bomb.xml"):
        CatDocument(b'<!DOCTYPE d [<!ENTITY a "aaaa">]><d>&a;</d>', "bomb.xml")


def test_fcc_layout(tmp_path):
    span = "doc-id,mention-id,sentence-idx,token-idx-from,token-idx-to"
    words = ["Ostria", "won", "both", "games", "in", "Velm", "."]
    for split in ("train", "dev", "test"):
        stacked = "d,5,0,3,4,semi\n" if split == "train" else ""
        stacking = "with" if stacked else "without"
        plain = f"2020-10-05_FCC_cleaned/{split}/"
        labels = f"2020-10-05_FCC-T/{split}/{stacking}_stacked_actions/cross_subtopic_"
        files = {
            f"{plain}documents.csv": "doc-id,publish-date,collection,seminal-event\n"
            "d,2018-07-01 10:00,cup,\n",
            f"{plain}tokens.csv": "doc-id,sentence-idx,token-idx,token\n"
            + "".join(f"d,0,{at},{word}\n" for at, word in enumerate(words)),
            f"{labels}mentions_action.csv": f"{span},event\nd,0,0,1,2,other_event\n"
            f"d,1,0,3,4,final\n{stacked}",
            f"{labels}mentions_participants.csv": f"{span}\nd,2,0,0,1\n",
            f"{labels}mentions_time.csv": f"{span}\n",
            f"{labels}mentions_location.csv": f"{span}\nd,3,0,5,6\n",
            f"{labels}semantic_roles.csv": "doc-id,mention-id,mention-type-coarse,"
            "component-mention-id\nd,1,location,3\nd,0,participants,2\n",
        }
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
    splits = read_fcc(tmp_path)
    [train], [test] = splits["train"], splits["test"]
    assert (test.text, test.date) == ("Ostria won both games in Velm.", "2018-07-01T10:00:00")
    assert texts(test, test.mentions) == ["games"] and texts(test, *test.gold.links) == [
        "games",
        "Velm",
    ]
    assert sorted(train.gold.events.values()) == ["final", "semi"]


def test_conll_round_trip(tmp_path):
    events = {(0, (2, 10)): "x", (0, (6, 10)): "y", (1, (4, 7)): "x"}
    write_conll(tmp_path / "a.conll", ["A big fire.", "The gunfire ended."], events, events)
    [record] = read_conll(tmp_path / "a.conll")
    found = dict(zip(texts(record, record.gold.events), record.gold.events.values()))
    assert found == {"big fire": "0", "fire": "1", "gun": "0"}
