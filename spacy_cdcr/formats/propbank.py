"""Universal PropBank's CoNLL-U files, whose roles sit on head words."""

from pathlib import Path

from .detokenize import RunningText
from .records import Gold, Record

_PREDICATE = 10
_NOMINAL = {"NOUN", "PROPN", "PRON", "NUM"}
_MODIFIERS = {"ARGM-TMP": "time", "ARGM-LOC": "location"}


def read_propbank(folder: Path) -> list[Record]:
    """A record for each sentence with links: from a verb or noun to its nominal core arguments,
    times and locations."""
    records = []
    for path in sorted(folder.glob("*.conllu")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            rows = [line.split("\t") for line in block.split("\n")]
            rows = [row for row in rows if row[0].isdigit() and len(row) > _PREDICATE]
            if rows and (record := _read_sentence(rows)).gold.links:
                records.append(record)
    return records


def _read_sentence(rows: list[list[str]]) -> Record:
    running = RunningText([[(at, row[1]) for at, row in enumerate(rows)]])
    predicates = [at for at, row in enumerate(rows) if row[_PREDICATE] not in ("_", "")]
    actions = [at for at in predicates if rows[at][3] in ("VERB", "NOUN")]
    kinds, gold = dict.fromkeys(actions, "action"), Gold(labelled=[(0, len(running.text))])
    for action in actions:
        for at, row in enumerate(rows):
            role = row[_PREDICATE + 1 + predicates.index(action)]
            kind = (
                "participant" if role[:3] == "ARG" and role[3:4].isdigit() else _MODIFIERS.get(role)
            )
            if kind and row[3] in _NOMINAL and at not in actions:
                kinds.setdefault(at, kind)
                gold.links.append((running.tokens[action], running.tokens[at]))
    for kind in ("action", "participant", *_MODIFIERS.values()):
        gold.spans[kind] = [running.tokens[at] for at in sorted(kinds) if kinds[at] == kind]
    return Record(running.text, gold=gold)
