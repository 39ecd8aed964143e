import errno

import pytest

from spacy_cdcr.pipeline import shards
from spacy_cdcr.report import page


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_results_are_replaced_only_on_request_and_other_files_never(cdcr, examples, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert cdcr("resolve", examples, "-o", tmp_path)[0] == 0
    first = contents(tmp_path)
    assert "--overwrite" in cdcr("resolve", examples, "-o", tmp_path, "--threshold", 0.9)[2]
    assert contents(tmp_path) == first
    assert cdcr("resolve", examples, "-o", tmp_path, "--threshold", 0.9, "--overwrite")[0] == 0
    assert contents(tmp_path)["mentions.csv"] != first["mentions.csv"]
    assert (tmp_path / "notes.txt").read_text() == "mine" and not (tmp_path / ".partial").exists()


def test_a_file_that_we_did_not_write_is_never_replaced(cdcr, examples, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "not written by cdcr" in cdcr("resolve", examples, "-o", tmp_path, "--overwrite")[2]
    assert contents(tmp_path) == {"report.html": b"mine"}


@pytest.mark.parametrize(
    "fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")]
)
def test_a_failed_run_leaves_no_output_and_keeps_the_old(
    cdcr, examples, tmp_path, monkeypatch, fault
):
    def fail(*args):
        raise fault

    cdcr("resolve", examples, "-o", tmp_path / "old")
    before = contents(tmp_path / "old")
    monkeypatch.setattr(page, "write_report", fail)
    for name in ("old", "new"):
        assert (
            cdcr("resolve", examples, "-o", tmp_path / name, "--overwrite", "--threshold", 0.9)[0]
            != 0
        )
    assert contents(tmp_path / "old") == before and not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("source", "step"), [("examples", "_annotate"), ("docbins", "_annotate_docbin")]
)
def test_an_interrupted_run_resumes_from_its_shards(
    cdcr, request, tmp_path, monkeypatch, source, step
):
    articles, annotate, seen = request.getfixturevalue(source), getattr(shards, step), []

    def stop_once(annotator, nlp, shard):
        seen.append(repr(shard))
        if len(seen) == 3:
            raise KeyboardInterrupt
        return annotate(annotator, nlp, shard)

    monkeypatch.setattr(shards, "_SHARD_CHARACTERS", 800)
    monkeypatch.setattr(shards, step, stop_once)
    assert cdcr("resolve", articles, "-o", tmp_path / "out")[0] != 0
    assert "12 documents" in cdcr("resolve", articles, "-o", tmp_path / "out")[1]
    assert seen[2] == seen[3] and len(set(seen)) == len(seen) - 1
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_large_collection_is_written_as_a_folder_of_docbins(
    cdcr, examples, resolver, events, summary, tmp_path, monkeypatch
):
    cdcr("resolve", examples, "-o", tmp_path)
    monkeypatch.setattr("spacy_cdcr.formats.docbins._WORDS_IN_A_FILE", 200)
    cdcr("resolve", examples, "-o", tmp_path, "--overwrite")
    assert len(list((tmp_path / "docs.spacy").iterdir())) > 2
    assert summary(resolver.resolve(tmp_path / "docs.spacy")) == summary(events)
