import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_cdcr import InputError
from spacy_cdcr.formats import fields
from spacy_cdcr.formats.dates import read_date
from spacy_cdcr.formats.inputs import ReadOptions, find_files, read_records
from spacy_cdcr.formats.jsonl import write_jsonl
from spacy_cdcr.formats.records import Record
from spacy_cdcr.formats.tables import write_table

ROWS = [["a", "2024-03-25", 'A café; it "burned", they said.'], ["b", "", "Long. " * 40_000]]
CLEAN = [Record(text, name, date or None) for name, date, text in ROWS]
OBJECTS = [{"id": name, "date": date or None, "text": text} for name, date, text in ROWS]


def table(header="id,date,text", delimiter=",", above=""):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(
        [header.split(","), ROWS[0], [], ["", "", ""], ROWS[1]]
    )
    return above + file.getvalue()


LINES = "".join(json.dumps(record) + "\r\n\r\n" for record in OBJECTS)
FILES = {
    "plain.csv": table().encode(),
    "excel.csv": table(delimiter=";").encode("utf-8-sig"),
    "titled.CSV": table(above="My export\r\n\r\n").encode(),
    "renamed.tsv": table("ID,Published,Body", "\t").encode(),
    "packed.csv.gz": gzip.compress(table("Doc Id,pub_date,content").encode()),
    "windows.jsonl": LINES.encode("utf-8-sig"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "array.json": json.dumps(OBJECTS, indent=2).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert read_records([tmp_path / name]) == CLEAN


def test_options_name_columns_and_the_encoding(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(table("id,date,tekst").encode("cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        read_records([path])
    with pytest.raises(InputError, match="--column"):
        read_records([path], ReadOptions(encoding="cp1252"))
    assert read_records([path], ReadOptions(encoding="cp1252", columns={"text": "tekst"})) == CLEAN


def test_a_folder_of_text_files(tmp_path):
    for name in ("a.txt", "deep/a.txt", ".hidden.txt", "picture.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"\xef\xbb\xbfOne.\r\nTwo.")
    files, skipped = find_files([tmp_path])
    assert [record.text for record in read_records(files)] == ["One.\nTwo."] * 2
    assert skipped == [tmp_path / "picture.png"]


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("March 5, 2024", "2024-03-05"),
        ("Tue, 05 Mar 2024 23:30:00 -0500", "2024-03-05T23:30:00-05:00"),
        ("2024-03-05T10:00:00Z", "2024-03-05T10:00:00+00:00"),
        ("25.03.2024", "2024-03-25"),
        ("45356", "2024-03-05"),
        ("n/a", None),
    ],
)
def test_dates_as_people_write_them(written, iso):
    assert read_date(written, "en") == iso


def test_a_date_column_settles_its_own_order(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n03/04/2024,a\n25/04/2024,b\n")
    assert read_records([tmp_path / "a.csv"])[0].date == "2024-04-03"


def test_a_text_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("a" * (fields.MAX_TEXT + 1))
    with pytest.raises(InputError, match="a.txt, line 1: .*limit"):
        read_records([tmp_path / "a.txt"])


def test_cells_cannot_run_as_formulas(tmp_path):
    write_table(tmp_path / "a.csv", "abc", [["=1+1", " @x", -1.5]])
    assert (tmp_path / "a.csv").read_text().split("\n")[1] == "'=1+1,' @x,-1.5"


@given(st.text(), st.sampled_from([None, [], [(0, 4)]]))
def test_records_survive_json_lines(tmp_path_factory, text, mentions):
    details = {(0, 4): {"participants": [(0, 2)], "realis": "certain", "extent": (0, 4)}}
    record = Record(f"Fire {text}", "a", mentions=mentions, details=details if mentions else {})
    path = tmp_path_factory.getbasetemp() / "round.jsonl"
    write_jsonl(path, [record])
    assert read_records([path]) == [record]
