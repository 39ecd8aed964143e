import json
import re
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_cdcr.evaluation.metrics import coreference_scores

METRICS = ("muc", "b_cubed", "ceaf_e", "lea")
clusterings = st.dictionaries(st.integers(0, 9), st.integers(0, 3), min_size=1)


def clustering(*events):
    return {mention: event for event in events for mention in event}


def conll_file(path, labels):
    rows = "".join(f"word {label}\n" for label in labels.split())
    path.write_text(f"#begin document (a); part 0\n{rows}#end document\n")
    return path


def test_scores_worked_out_by_hand():
    scores = coreference_scores(clustering("abc", "d"), clustering("ab", "cd"))
    assert scores["muc"] == {"p": 0.5, "r": 0.5, "f": 0.5}
    assert scores["b_cubed"]["r"] == pytest.approx((4 / 3 + 1 / 3 + 1) / 4)
    assert scores["b_cubed"]["p"] == pytest.approx(3 / 4)
    assert scores["ceaf_e"]["f"] == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert (scores["lea"]["p"], scores["lea"]["r"]) == pytest.approx((1 / 2, 1 / 4))


def test_singletons_are_dropped_from_both_sides():
    key, response = clustering("ab", "c"), clustering("ab", "x", "y")
    assert coreference_scores(key, response)["conll"] < 0.8
    assert coreference_scores(key, response, singletons=False)["conll"] == 1


def test_empty_sides_score_zero():
    assert coreference_scores({}, {})["conll"] == 0
    assert coreference_scores(clustering("ab"), {})["conll"] == 0


@given(clusterings, clusterings)
def test_swapping_sides_swaps_precision_and_recall(key, response):
    one, other = coreference_scores(key, response), coreference_scores(response, key)
    for name in METRICS:
        assert 0 <= one[name]["p"] == pytest.approx(other[name]["r"]) and one[name]["p"] <= 1


@given(clusterings, clusterings)
def test_ceaf_finds_the_best_alignment(key, response):
    gold, system = ([{m for m in c if c[m] == e} for e in range(4)] for c in (key, response))
    best = max(
        sum(2 * len(a & b) / (len(a) + len(b) or 1) for a, b in zip(gold, order))
        for order in permutations(system)
    )
    recall = coreference_scores(key, response)["ceaf_e"]["r"]
    assert recall == pytest.approx(best / len(set(key.values())))


def test_command_prints_a_table_and_json(cdcr, tmp_path):
    key = conll_file(tmp_path / "key", "(1) (1 1) - (2)")
    response = conll_file(tmp_path / "response", "(7) (7 7) (8) -")
    assert re.search(r"MUC +100.00 +100.00 +100.00", cdcr("score", key, response)[1])
    assert json.loads(cdcr("score", key, response, "--json")[1])["ceaf_e"]["f"] == 0.5
    assert json.loads(cdcr("score", key, response, "--json", "--no-singletons")[1])["conll"] == 1


@pytest.mark.parametrize(
    ("labels", "message"), [("(1 -", "never closed"), ("- 1)", "never opened"), ("(1)", "1 tokens")]
)
def test_command_refuses_a_broken_response(cdcr, tmp_path, labels, message):
    key, response = conll_file(tmp_path / "key", "(1) (1)"), conll_file(tmp_path / "bad", labels)
    code, _, error = cdcr("score", key, response)
    assert code == 1 and message in error and str(response) in error


def test_agrees_with_the_reference_scorer(cdcr, data):
    folder = data("scoring/reference")
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) == len(list(folder.glob("*.response")))
    for name, case in cases.items():
        scores = json.loads(cdcr("score", folder / case["key"], folder / name, "--json")[1])
        for metric in METRICS[:3]:
            for side in "pr":
                assert scores[metric][side] == pytest.approx(case[metric][side], abs=1e-4), name


def test_agrees_with_published_scores(cdcr, data):
    runs = list(data("scoring/barhom2019").glob("*/scores.txt"))
    assert len(runs) == 6
    for run in runs:
        [key] = run.parent.parent.glob(run.parent.name.split("_")[0] + "*.key_conll")
        [response] = run.parent.glob("*.response_conll")
        scores = json.loads(cdcr("score", key, response, "--json")[1])
        ours = [100 * scores[name][x] for name in METRICS for x in "rpf"] + [100 * scores["conll"]]
        published = [float(x) for x in re.findall(r"\d+\.\d+", run.read_text())][-len(ours) :]
        assert ours == pytest.approx(published, abs=0.006), run
