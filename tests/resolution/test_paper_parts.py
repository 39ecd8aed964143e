from itertools import product

import numpy as np
import pytest
import wn
from hypothesis import given
from hypothesis import strategies as st
from spacy.kb import InMemoryLookupKB
from spacy.tokens import Span

from spacy_cdcr.formats.docbins import to_doc
from spacy_cdcr.formats.fields import to_record
from spacy_cdcr.resolution.features.discourse import DiscourseFeatures
from spacy_cdcr.resolution.features.entities import EntityFeatures
from spacy_cdcr.resolution.features.levels import SpatialDistances, TemporalDistances
from spacy_cdcr.resolution.features.lexical import WordnetFeatures
from spacy_cdcr.resolution.features.strings import StringFeatures
from spacy_cdcr.resolution.scorers.ranker import best_choices
from spacy_cdcr.training.sampling import SampledPairs, coreferring_pairs_wanted, link_types

LEXICON = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">
<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">
<Lexicon id="tiny" label="Tiny" language="en" email="a@example.org" license="MIT" version="1">
{entries}
<Synset id="s1" ili="" partOfSpeech="v"><SynsetRelation relType="hypernym" target="s2"/></Synset>
<Synset id="s2" ili="" partOfSpeech="v"/>
</Lexicon></LexicalResource>"""


@pytest.fixture
def values(resolver):
    """A feature's values for the first and the last mention of these Docs."""

    def compute(feature, docs):
        table = resolver.system.table(
            [article for _, article in resolver.read(docs)], resolver.device
        )
        found = feature(table, table.tensor([0]), table.tensor([len(table) - 1]))
        return {name: float(value) for name, value in found.items()}

    return compute


def test_distances_at_each_level(values, make_docs):
    docs = make_docs(
        [
            {"text": "A bridge collapsed in Leeds on Tuesday.", "date": "2024-03-06"},
            {"text": "BRISTOL, March 19, 2024.\nA bridge collapsed.", "date": "2024-03-20"},
        ]
    )
    time, space = values(TemporalDistances(), docs), values(SpatialDistances(), docs)
    assert (len(time), len(space)) == (30, 10)
    assert (
        time["publication_weeks_apart"],
        time["overall_days_apart"],
        time["document_hours_apart"],
    ) == (2, 14, 336)
    assert np.isnan(
        [time["role_days_apart"], time["preceding_days_apart"], space["sentence_km_apart"]]
    ).all()
    assert (
        space["overall_km_apart"] == pytest.approx(270, abs=5)
        and space["overall_regions_apart"] == 2
    )


def test_string_measures(values, make_docs):
    docs = make_docs([{"text": "Police arrested him."}, {"text": "Police arrests him."}])
    for doc in docs:
        doc.spans["cdcr_actions"] = [doc[1:2]]
    found = values(StringFeatures({"text": ["edits", "mlipns", "dice"], "lemma": []}), docs)
    assert found == pytest.approx(
        {"same_text": 0, "text_edits": 2, "text_mlipns": 1, "text_dice": 12 / 17, "same_lemma": 1}
    )


@pytest.mark.parametrize("kind", ["tsv", "kb"])
def test_linked_entities_use_the_users_vectors(values, make_docs, nlp, tmp_path, kind):
    vectors = {"Q1": [1.0, 0.0], "Q2": [0.6, 0.8]}
    if kind == "tsv":
        lines = (
            f"<http://example.org/entity/{name}>\t{x}\t{y}\n" for name, (x, y) in vectors.items()
        )
        (tmp_path / kind).write_text("".join(lines))
    else:
        base = InMemoryLookupKB(nlp.vocab, 2)
        base.set_entities(list(vectors), [1, 1], list(vectors.values()))
        base.to_disk(tmp_path / kind)
    docs = make_docs([{"text": "Abbot sued Brook."}, {"text": "Abbot resigned."}])
    docs[0].ents = [Span(docs[0], 0, 1, "P", kb_id="Q1"), Span(docs[0], 2, 3, "P", kb_id="Q2")]
    docs[1].ents = [Span(docs[1], 0, 1, "P", kb_id="Q1")]
    found = values(EntityFeatures(str(tmp_path / kind)), docs)
    statistics = [found[f"sentence_entities_{x}"] for x in ("mean", "variance", "min", "max")]
    assert statistics == pytest.approx([0.8, 0.04, 0.6, 1], abs=1e-5)
    assert len(found) == 17 and np.isnan(found["action_entities_mean"])


def test_a_wordnet_that_the_user_names(values, make_docs, tmp_path, monkeypatch):
    entry = (
        '<LexicalEntry id="{0}"><Lemma writtenForm="{0}" partOfSpeech="v"/>'
        '<Sense id="{0}1" synset="{1}"/></LexicalEntry>'
    )
    senses = {"buy": "s1", "purchase": "s1", "acquire": "s2"}
    (tmp_path / "tiny.xml").write_text(
        LEXICON.format(entries="".join(entry.format(*x) for x in senses.items()))
    )
    monkeypatch.setattr(wn.config, "data_directory", tmp_path)
    wn.add(tmp_path / "tiny.xml", progress_handler=None)
    for verb, expected in (("purchased", [1, 0]), ("acquired", [0, 1])):
        docs = make_docs([{"text": f"Norvik {word} Pellam."} for word in ("bought", verb)])
        assert list(values(WordnetFeatures("tiny:1"), docs).values()) == expected


def test_given_arguments_and_attributes_are_used(values, nlp):
    first = {
        "start": 7,
        "end": 15,
        "participants": [{"start": 0, "end": 6}],
        "locations": [],
        "realis": "certain",
    }
    last = {"start": 37, "end": 41, "realis": "certain", "sentiment": "negative"}
    doc = to_doc(
        to_record(
            {"text": "Police arrested two men in Leeds who fled.", "mentions": [first, last]}
        ),
        nlp,
    )
    found = values(DiscourseFeatures(), [doc])
    assert (found["same_realis"], found["event_distance"]) == (1, 1) and np.isnan(
        found["same_sentiment"]
    )
    mention = doc._.cdcr.mentions[0]
    assert ([span.text for span in mention.participants], mention.locations) == (["Police"], [])


def test_large_events_are_undersampled():
    assert coreferring_pairs_wanted(np.array([1, 3, 40]), c=2) == [0, 3, 78]


def test_each_link_type_gets_k_negatives_for_a_positive():
    mentions = np.arange(400)
    groups, events = (
        np.stack([mentions // 10, mentions // 50, mentions // 100]),
        mentions // 50 * 25 + mentions % 25,
    )
    pairs = SampledPairs(c=8, k=3).sample(events, groups, seed=0)
    same, kinds = np.equal(*events[pairs.T]), link_types(groups, pairs)
    assert np.bincount(kinds[same]).tolist() == [0, 200]
    assert np.bincount(kinds[~same]).tolist() == [0, 600, 600, 600]


@given(
    st.lists(st.lists(st.integers(0, 50), min_size=1, max_size=3), min_size=1, max_size=4),
    st.integers(1, 9),
)
def test_the_top_k_partitions_are_those_that_enumeration_finds(costs, k):
    costs = [np.sort(own) for own in costs]
    found = best_choices(costs, k)
    totals = [sum(own[rank] for own, rank in zip(costs, ranks)) for ranks in found]
    assert totals == sorted(map(sum, product(*costs)))[:k] and len(set(found)) == len(found)
