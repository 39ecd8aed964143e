import pytest

from spacy_cdcr import Event, Events
from spacy_cdcr.events.mentions import mentions_of


@pytest.fixture(scope="module")
def as_one_event(resolver, make_docs):
    """Each record's first mention, as if they had been resolved to one event."""

    def make(*records):
        docs = make_docs([{"id": str(at), **record} for at, record in enumerate(records)])
        return Event("e", [mentions_of([article])[0] for _, article in resolver.read(docs)])

    return make


def test_a_card_says_what_when_where_and_who_reported(events):
    card = next(e for e in events.filter(place="Leeds") if "Blaze" in e.label).card()
    injured = next(e for e in events.filter(text="two workers") if "injured" in e.label).card()
    assert "blaze" in card["sentence"] and "workers" in injured["participants"][0]["name"]
    assert (card["date"]["value"], card["place"]["name"]) == ("2024-03-05", "Leeds")
    assert (card["first_report"], card["last_report"]) == ("2024-03-06", "2024-03-08")
    assert set(card["sources"]) == {"Aire Valley Post", "Northern Wire"}
    assert card["disagreements"] == {} and 0.5 < card["confidence"] <= 1


def test_spellings_of_a_participant_merge(as_one_event):
    names = ["Ingrid Solheim", "Solheim", "INGRID SOLHEIM", "Ingrid Solhiem", "Tom Lund", "She"]
    event = as_one_event(*({"text": f"{name} resigned."} for name in names))
    assert [(p.name, p.mentions) for p in event.participants] == [
        ("Ingrid Solheim", 4),
        ("Tom Lund", 1),
    ]


def test_disagreements_name_their_documents(as_one_event):
    settings = ["in Leeds on Tuesday", "in England on Tuesday", "in Bristol on Sunday"]
    event = as_one_event(
        *({"text": f"A bridge collapsed {x}.", "date": "2024-03-06"} for x in settings)
    )
    assert event.disagreements["date"] == {"2024-03-05": ["0", "1"], "2024-03-03": ["2"]}
    assert sorted(event.disagreements["place"].values()) == [["0"], ["2"]]


def test_copies_count_once_and_said_does_not_lead(resolver, make_docs, articles):
    wire = articles[3]
    copies = [
        {**wire, "id": f"copy-{n}", "text": f"{wire['text']}\nEdition {n}."} for n in range(8)
    ]
    events = resolver.resolve(make_docs([*articles, *copies]))
    copied = [e for e in events if any(m.doc_id == "copy-0" for m in e.mentions)]
    assert max(len(e.articles) for e in copied) == 10 and max(e.coverage for e in copied) == 2
    assert events[0].coverage == 3
    light = [event.is_background for event in events if len(event.mentions) > 1]
    assert not events[0].is_light and any(light) and light == sorted(light)


@pytest.mark.parametrize(
    ("wanted", "stories"),
    [
        ({"text": "FERRY"}, {"ferry-strike"}),
        ({"participant": "pellam"}, {"norvik-deal"}),
        ({"place": "Arizona"}, {"tucson-fire"}),
        ({"since": "2024-08-01", "until": "2024-08-31"}, {"tucson-fire"}),
        ({"text": "fire", "place": "Peru"}, set()),
    ],
)
def test_filters(events, wanted, stories):
    assert {m.doc_id[:-2] for e in events.filter(**wanted) for m in e.mentions} == stories


def test_a_data_frame_has_a_row_for_each_event(events):
    frame = events.to_frame()
    assert frame["id"].tolist() == [event.id for event in events]
    assert frame["mentions"].sum() == sum(len(event.mentions) for event in events)
    assert Events().to_frame().empty
