"""The texts that the benchmarks run on."""

import os
import random
import re
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from spacy_cdcr.formats.inputs import read_records
from spacy_cdcr.formats.records import Gold, Record
from spacy_cdcr.grounding.gazetteer import look_up
from spacy_cdcr.lang import lemma, stop_words

DATA = Path(os.environ.get("CDCR_DATA", "../shared")) / "corpora"
WORK = Path("corpus/benchmark")


def news() -> list[Record]:
    return read_records([DATA / "news/wikinews_2019.csv"])


def everything() -> list[Record]:
    """All English articles as raw text."""
    paths = [*Path("corpus").glob("ecbplus/*.jsonl"), *Path("corpus").glob("gvc/*.jsonl")]
    records = [
        r for path in sorted([*paths, *DATA.glob("news/*.csv")]) for r in read_records([path])
    ]
    return [replace(r, id=str(at), mentions=None, gold=Gold()) for at, r in enumerate(records)]


def varied(records: list[Record], number: int) -> list[Record]:
    """Other stories: each name and place becomes another, and the dates move."""
    words = [w for r in records for w in re.findall(r"\b[^\W\d_]{3,}\b", r.text)]
    common = {word for word in words if word.islower()} | stop_words("en")
    names = {
        w for w in words if w.istitle() and w.lower() not in common and lemma(w, "en") not in common
    }
    names = {name for name in names if not name.endswith(("day", "ber", "ary"))}
    places = {
        name for name in names if any(place.population > 50_000 for place, _ in look_up(name))
    }
    swap = {}
    for group in map(sorted, (places, names - places)):
        swap |= dict(zip(group, random.Random(number).sample(group, len(group))))

    def moved(day: str | None) -> str | None:
        return day and str(date.fromisoformat(day[:10]) - timedelta(weeks=57 * number))

    def renamed(text: str) -> str:
        return re.sub(r"\b[A-Z]\w+", lambda word: swap.get(word[0], word[0]), text)

    return [
        Record(renamed(r.text), f"{number}/{r.id}", moved(r.date), r.title and renamed(r.title))
        for r in records
    ]


def quake_bulletins(count: int) -> list[Record]:
    """Differently worded reports of one event, with its mention given."""
    pick, records = random.Random(0).choice, []
    for number in range(count):
        size = pick(["A strong", "A powerful", "A magnitude 6.3", "A deadly", "A 6.3-magnitude"])
        action, verb = pick(["earthquake", "quake"]), pick(["struck", "hit", "shook", "rocked"])
        toll = pick(["killing four people", "damaging 200 houses", "cutting power"])
        text = f"{size} {action} {verb} Arequipa, Peru on Wednesday, {toll} (bulletin {number})."
        span = len(size) + 1, len(size) + 1 + len(action)
        records.append(Record(text, date="2024-10-03", mentions=[span]))
    return records
