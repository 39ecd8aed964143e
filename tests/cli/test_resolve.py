import csv
import json

import pytest
from spacy.tokens import DocBin


def read_rows(folder):
    with (folder / "mentions.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_files_agree_with_the_library(
    cdcr, examples, articles, resolver, events, summary, tmp_path
):
    code, printed, _ = cdcr("resolve", examples, "-o", tmp_path / "out")
    assert code == 0 and "12 documents" in printed
    texts, found = {article["id"]: article["text"] for article in articles}, {}
    for row in read_rows(tmp_path / "out"):
        start, end = int(row["start"]), int(row["end"])
        assert texts[row["doc_id"]][start:end] == row["text"] and row["text"] in row["sentence"]
        found.setdefault(row["event_id"], set()).add((row["doc_id"], start, end))
    assert found == summary(events) == summary(resolver.resolve(tmp_path / "out" / "docs.spacy"))
    lines = (tmp_path / "out" / "events.jsonl").read_text().splitlines()
    assert [json.loads(line)["label"] for line in lines] == [event.label for event in events]
    assert cdcr("resolve", tmp_path / "out" / "docs.spacy", "-o", tmp_path / "again")[0] == 0
    assert read_rows(tmp_path / "again") == read_rows(tmp_path / "out")


def test_given_offsets_come_back_as_given(cdcr, tmp_path):
    spans = [{"start": 4, "end": 7}, {"start": 7, "end": 11}]
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": "The gunfire ended.", "mentions": spans}])
    cdcr("resolve", path, "-o", tmp_path / "out")
    assert sorted(row["text"] for row in read_rows(tmp_path / "out")) == ["fire", "gun"]


def test_gold_labels_do_not_reach_the_result(cdcr, articles, tmp_path):
    for name, label in (("one", lambda n: "same"), ("many", str)):
        records = [
            {
                **a,
                "topic": label(n),
                "subtopic": label(n),
                "mentions": [{"start": 2, "end": 6, "event": label(n)}],
            }
            for n, a in enumerate(articles)
        ]
        cdcr("resolve", write_jsonl(tmp_path / f"{name}.jsonl", records), "-o", tmp_path / name)
    assert read_rows(tmp_path / "one") == read_rows(tmp_path / "many") != []


@pytest.mark.parametrize("texts", [[], [""], ["", "Blue."]])
def test_nothing_to_find(cdcr, tmp_path, texts):
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": text} for text in texts])
    assert cdcr("resolve", path, "-o", tmp_path / "out")[0] == 0
    assert read_rows(tmp_path / "out") == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"headline": "a"}', "no 'text' field"),
        ('{"id": "a", "text": ""}', "the id 'a' is also used"),
        ('{"text": "a", "date": "soon"}', "not a date"),
        ('{"text": "a", "date": "03/04/2024"}', "--date-order"),
        ('{"text": "a", "mentions": [{"start": 0, "end": 5}]}', "offsets 0 to 5"),
    ],
)
def test_a_broken_record_gets_one_line(cdcr, tmp_path, line, message):
    (tmp_path / "a.jsonl").write_text('{"id": "a", "text": "Fine."}\n' + line)
    code, _, error = cdcr("resolve", tmp_path / "a.jsonl", "-o", tmp_path / "out")
    assert code == 1 and error.count("\n") == 1 and "a.jsonl, line 2" in error and message in error
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_a_missing_file_gets_one_line(cdcr, tmp_path):
    code, _, error = cdcr("resolve", tmp_path / "gone.csv", "-o", tmp_path / "out")
    assert (code, error) == (1, f"cdcr: {tmp_path / 'gone.csv'}: no such file or folder.\n")


@pytest.mark.parametrize("other", ["b.spacy", "b.jsonl"])
def test_a_docbins_repeated_id_is_found_before_a_model_loads(cdcr, make_docs, tmp_path, other):
    records = [{"id": "x", "text": "One."}, {"id": "y", "text": "Two."}]
    DocBin(docs=make_docs(records)).to_disk(tmp_path / "a.spacy")
    DocBin(docs=make_docs(records[1:])).to_disk(tmp_path / "b.spacy")
    write_jsonl(tmp_path / "b.jsonl", records[1:])
    inputs = tmp_path / "a.spacy", tmp_path / other
    code, _, error = cdcr("resolve", *inputs, "-o", tmp_path / "out", "--model", "absent")
    assert code == 1 and "a.spacy, document 2" in error and "the id 'y' is also used" in error
