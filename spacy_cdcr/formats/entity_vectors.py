"""Vectors of linked entities, from a spaCy KnowledgeBase or PyTorch-BigGraph's TSV."""

import gzip
from collections.abc import Collection
from pathlib import Path
from typing import Any

from spacy.kb import InMemoryLookupKB
from spacy.vocab import Vocab

from ..errors import InputError


def read_entity_vectors(path: Path, ids: Collection[str]) -> dict[str, list[float]]:
    """Only those asked for, since a table of all Wikidata does not fit in memory."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder of entity vectors.")
    if path.is_dir():
        base = InMemoryLookupKB(Vocab(), entity_vector_length=1)
        base.from_disk(path)
        return {kb_id: base.get_vector(kb_id) for kb_id in ids if base.contains_entity(kb_id)}
    found = {}
    opener: Any = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig") as file:
        for line in file:
            name, _, numbers = line.partition("\t")
            # BigGraph's Wikidata table names an entity by its address in angle brackets.
            for kb_id in {name, name.strip("<>").rpartition("/")[2]}:
                if kb_id in ids:
                    found[kb_id] = [float(number) for number in numbers.split()]
    return found
