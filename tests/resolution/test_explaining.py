import pytest
from scipy.special import expit

from spacy_cdcr import InputError
from spacy_cdcr.formats.docbins import to_doc
from spacy_cdcr.formats.records import Record
from spacy_cdcr.resolution.linkage import AverageLinkage


def test_contributions_add_up_to_the_probability(resolver, make_docs):
    scored = resolver.score_pairs(make_docs())
    ranked = sorted(scored, key=lambda pair: pair[2])
    for one, other, chance in (ranked[0], ranked[-1]):
        explanation = resolver.explain(scored, one, other)
        assert explanation.probability == pytest.approx(chance, abs=1e-3)
        assert expit(sum(p.log_odds for p in explanation.contributions)) == pytest.approx(
            chance, abs=1e-3
        )
        assert explanation.same_event == (chance > 0.5)
        assert not any("_" in part.description for part in explanation.contributions)


def test_mentions_that_were_never_candidates(resolver, make_docs):
    scored = resolver.score_pairs(make_docs())
    pairs = {frozenset(pair[:2]) for pair in scored}
    mentions = {mention for pair in pairs for mention in pair}
    one, other = next((a, b) for a in mentions for b in mentions if a != b and {a, b} not in pairs)
    assert "never candidates" in str(resolver.explain(scored, one, other))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"conflict": 2.0}, ["a recurring action, worded differently"]),
        ({"conflict": 2.0, "same_wording": 0.0}, []),
        ({}, []),
    ],
)
def test_only_conflicts_that_count_are_named(resolver, monkeypatch, settings, expected):
    monkeypatch.setattr(resolver.system, "clusterer", AverageLinkage(**settings))
    series = "".join(f"The election was held on March {day}, 2024. " for day in (14, 21, 28))
    records = [
        Record(series, "series", mentions=[(at, at + 8) for at in range(4, len(series), 41)]),
        Record("The election drew angry crowds of farmers.", "crowds", mentions=[(4, 12)]),
    ]
    docs = [to_doc(record, resolver.nlp) for record in records]
    assert resolver.explain(docs, ("series", 4), ("crowds", 4)).conflicts == expected


def test_the_command_reads_a_folder_of_results(cdcr, examples, tmp_path):
    cdcr("resolve", examples, "-o", tmp_path)
    printed = cdcr("explain", tmp_path, "leeds-fire-1:2", "tucson-fire-1:2")[1]
    assert "different events" in printed and "A conflict counts against them" in printed
    code, _, error = cdcr("explain", tmp_path, "leeds-fire-1:0", "tucson-fire-1:2")
    assert code == 1 and "no mention at character 0" in error


def test_an_unknown_document_is_named(resolver, make_docs):
    with pytest.raises(InputError, match="'nowhere'"):
        resolver.explain(make_docs(), ("nowhere", 2), ("leeds-fire-1", 2))


def test_the_command_keeps_a_folders_corrections(cdcr, examples, tmp_path):
    fixes = tmp_path / "fixes.csv"
    fixes.write_text("link,doc_a,start_a,doc_b,start_b\nmust,leeds-fire-1,2,tucson-fire-1,2\n")
    cdcr("resolve", examples, "-o", tmp_path / "out", "--corrections", fixes)
    code, printed, _ = cdcr("explain", tmp_path / "out", "leeds-fire-1:2", "tucson-fire-1:2")
    assert code == 0 and "different events" not in printed


def test_the_command_reads_an_exported_store(cdcr, examples, tmp_path):
    cdcr("add", tmp_path / "news.db", examples)
    cdcr("export", tmp_path / "news.db", "-o", tmp_path / "out")
    code, printed, _ = cdcr("explain", tmp_path / "out", "leeds-fire-1:2", "tucson-fire-1:2")
    assert code == 0 and "different events" in printed
