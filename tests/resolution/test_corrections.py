import csv

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_cdcr import InputError
from spacy_cdcr.resolution.constraints import obey
from spacy_cdcr.resolution.hierarchical import components
from spacy_cdcr.resolution.protocols import ScoredPairs

LEEDS, LEEDS_AGAIN, TUCSON = ("leeds-fire-1", 2), ("leeds-fire-2", 32), ("tucson-fire-1", 2)
pairs = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=4)


def test_resolving_obeys_a_file(cdcr, examples, tmp_path):
    (tmp_path / "fixes.csv").write_text(
        "\ufeffLink;doc_a;start_a;doc_b;start_b\r\nmust;leeds-fire-1;2;tucson-fire-1;2\r\n\r\n"
        "Cannot;leeds-fire-1;2;leeds-fire-2;32\r\n"
    )
    cdcr("resolve", examples, "-o", tmp_path / "out", "--corrections", tmp_path / "fixes.csv")
    with (tmp_path / "out" / "mentions.csv").open(encoding="utf-8") as file:
        event = {
            (row["doc_id"], int(row["start"])): row["event_id"] for row in csv.DictReader(file)
        }
    assert event[LEEDS] == event[TUCSON] != event[LEEDS_AGAIN]


def test_exact_copies_can_be_kept_apart(resolver, make_docs, articles):
    docs = make_docs([{**articles[0], "id": name} for name in "ab"])
    resolver.resolve(docs, corrections=[("cannot", "a", 2, "b", 2)])
    one, other = (doc._.cdcr.mentions[0].event_id for doc in docs)
    assert one != other


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [
                ("must", *LEEDS, *TUCSON),
                ("must", "x", 1, "y", 1),
                ("cannot", *LEEDS, *LEEDS_AGAIN),
                ("must", *TUCSON, *LEEDS_AGAIN),
            ],
            "rows 1, 3, 4",
        ),
        ([("maybe", *LEEDS, *TUCSON)], "row 1: expected"),
        ([("must", *LEEDS, "gone", 2)], "row 1: No document"),
        ([("cannot", *LEEDS, "leeds-fire-1", 3)], "row 1"),
    ],
)
def test_bad_corrections_are_refused_by_row(resolver, make_docs, rows, message):
    with pytest.raises(InputError, match=message):
        resolver.resolve(make_docs(), corrections=rows)


@given(st.lists(st.integers(0, 3), min_size=10, max_size=10), pairs, pairs)
def test_any_consistent_corrections_hold(labels, must, cannot):
    must, cannot = (np.array(x, int).reshape(-1, 2) for x in (must, cannot))
    assume(np.not_equal(*components(10, must)[cannot.T]).all())
    every = np.stack(np.triu_indices(10, 1), axis=1)
    scored = ScoredPairs(None, every, np.random.default_rng(0).random(len(every)), None)
    found = obey(scored, np.array(labels), must, cannot)
    assert np.equal(*found[must.T]).all() and np.not_equal(*found[cannot.T]).all()
