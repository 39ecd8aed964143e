from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_cdcr.evaluation.annotation import time_scores
from spacy_cdcr.grounding.times import ground_time

WEDNESDAY = date(2024, 3, 6)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("Tuesday", "2024-03-05"),
        ("Wednesday", "2024-03-06"),
        ("early Sunday morning", "2024-03-03"),
        ("last Wednesday", "2024-02-28"),
        ("next Monday", "2024-03-11"),
        ("Friday last week", "2024-03-01"),
        ("last night", "2024-03-05"),
        ("this morning", "2024-03-06"),
        ("2009", "2009"),
        ("December", "2023-12"),
        ("May last year", "2023-05"),
        ("Nov. 30", "2023-11-30"),
        ("the 5th of March", "2024-03-05"),
        ("June 24, 2005", "2005-06-24"),
        ("03/04/2021", "2021-03-04"),
        ("three days ago", "2024-03-03"),
        ("two years ago", "2022"),
        ("last month", "2024-02"),
        ("last week", "2024-02-26/2024-03-03"),
        ("the weekend", "2024-03-02/2024-03-03"),
        ("every Tuesday", None),
        ("the past three years", None),
        ("two days later", None),
        ("February 30, 2020", None),
        ("the 1990s", None),
    ],
)
def test_expressions(expression, value):
    found = ground_time(expression, expression, WEDNESDAY, "en")
    assert (found and str(found)) == value


def test_the_future_tense_looks_ahead():
    assert str(ground_time("Friday", "She will testify Friday.", WEDNESDAY, "en")) == "2024-03-08"


def test_a_distant_sign_of_the_future_is_about_something_else():
    text = "A trial is expected, lawyers for both of the families said, over the crash late Monday."
    assert str(ground_time("late Monday", text, WEDNESDAY, "en")) == "2024-03-04"


def test_a_clock_time_gives_the_hour():
    found = ground_time("9:30 p.m. Monday", "", WEDNESDAY, "en")
    assert (str(found), found.hour, found.precision) == ("2024-03-04", 21, "day")


def test_without_a_publication_day_only_full_dates_are_grounded():
    assert ground_time("Tuesday", "", None, "en") is None
    assert str(ground_time("March 2011", "", None, "en")) == "2011-03"


WORDS = "last next May 31 29 Feb 0 99 2020 week ago years Monday 25:61 p.m. 13/13/13 , of 99999999"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=5), st.dates(date(1900, 1, 1)))
def test_any_expression_gives_an_ordered_interval_or_none(words, today):
    found = ground_time(" ".join(words), "", today, "en")
    assert found is None or 1 <= found.days <= 366


def test_accuracy_on_real_expressions(data):
    assert time_scores(data("corpora/times/dev.jsonl"), "en")["accuracy"] >= 0.8
