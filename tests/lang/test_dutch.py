import json
from datetime import date

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_cdcr import InputError, Resolver
from spacy_cdcr.grounding.places import PlaceReader
from spacy_cdcr.grounding.times import ground_time
from spacy_cdcr.lang import action_lemma


@pytest.fixture(scope="module")
def dutch():
    nlp = spacy.blank("nl")
    nlp.add_pipe("cdcr")
    return nlp


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("gisteravond", "2024-03-05"),
        ("eergisteren", "2024-03-04"),
        ("vorige week dinsdag", "2024-02-27"),
        ("maandagochtend", "2024-03-04"),
        ("begin maart", "2024-03"),
        ("15 januari 2021", "2021-01-15"),
        ("03-04-2021", "2021-04-03"),
        ("drie dagen geleden", "2024-03-03"),
        ("vorig jaar", "2023"),
        ("elke dinsdag", None),
    ],
)
def test_times(expression, value):
    found = ground_time(expression, expression, date(2024, 3, 6), "nl")
    assert (found and str(found)) == value


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("Luik", "Liège"),
        ("Parijs", "Paris"),
        ("Antwerpen", "Antwerp"),
        ("Duitsland", "Germany"),
        ("Den Haag", "The Hague"),
        ("Moskou", "Moscow"),
    ],
)
def test_places(name, place):
    assert PlaceReader(name, [(0, len(name))], "nl").ground((0, len(name))).name.startswith(place)


@pytest.mark.parametrize(
    ("text", "action", "lemma"),
    [
        ("De wolf viel de kudde aan.", "viel", "aanvallen"),
        ("De wolf viel de kudde aan.", "viel de kudde aan", "aanvallen"),
        ("De kudde is aangevallen.", "aangevallen", "aanvallen"),
        ("De boom viel op een auto.", "viel", "vallen"),
    ],
)
def test_separable_verbs(text, action, lemma):
    assert action_lemma(text, (text.index(action), text.index(action) + len(action)), "nl") == lemma


def test_the_component_works_out_of_the_box(dutch, nlp):
    doc = dutch("De politie arresteerde gisteravond twee mannen in Luik.")
    doc._.cdcr.published = "2024-03-06"
    [mention] = doc._.cdcr.mentions
    assert (mention.action.text, str(mention.date), mention.place.name) == (
        "arresteerde",
        "2024-03-05",
        "Liège",
    )
    assert nlp("Police arrested two men.")._.cdcr.mentions
    [event] = Resolver.load("multilingual", lang="en").resolve(DocBin(docs=[doc]))
    assert event.date == mention.date


def test_the_examples_resolve(cdcr, root, tmp_path):
    assert (
        cdcr("resolve", root / "examples/artikelen.jsonl", "--lang", "nl", "-o", tmp_path)[0] == 0
    )
    events = [json.loads(line)["mentions"] for line in (tmp_path / "events.jsonl").open()]
    assert all(len({m["doc_id"][:-2] for m in mentions}) == 1 for mentions in events)
    assert any({"viel", "aanviel"} <= {m["text"] for m in mentions} for mentions in events)


def test_another_language_is_told_its_choices():
    german = spacy.blank("de")
    german.add_pipe("cdcr")
    with pytest.raises(InputError, match="en, nl.*multilingual"):
        german("Es brennt.")
    german.replace_pipe("cdcr", "cdcr", config={"model": "multilingual"})
    doc = german("Die Polizei verhaftete zwei Männer in Berlin.")
    assert [m.text for e in Resolver.from_nlp(german).resolve(doc) for m in e.mentions] == [
        "verhaftete"
    ]
