"""NewsReader MEANTIME (Minard et al. 2016), from its CAT XML files."""

from pathlib import Path

from ..offsets import starts_in
from .cat import CatDocument
from .records import Gold, Record

_KINDS = {"EVENT_MENTION": "action", "ENTITY_MENTION": "participant", "TIMEX3": "time"}


def read_meantime(folder: Path) -> list[Record]:
    """A file's topic is the folder that holds it."""
    return [_read_file(path) for path in sorted(folder.rglob("*.xml"))]


def _read_file(path: Path) -> Record:
    document, date = CatDocument(path.read_bytes(), str(path)), None
    instances = {source: target for _, source, target in document.relations("REFERS_TO")}
    gold = Gold(topic=path.parent.name, spans={kind: [] for kind in (*_KINDS.values(), "location")})
    for key, markable in document.markables.items():
        if markable.get("functionInDocument") == "CREATION_TIME":
            date = markable.get("value", "")[:10] or None
        if key in document.offsets and (kind := _KINDS.get(markable.tag)):
            instance = document.markables.get(instances.get(key, key), markable)
            span = document.offsets[key]
            gold.spans["location" if instance.get("ent_type") == "LOC" else kind].append(span)
            if kind == "action":
                gold.events[span] = (
                    instance.get("instance_id") or f"{path.stem}/{instance.get('m_id')}"
                )
    gold.links = [
        (document.offsets[source], document.offsets[target])
        for _, source, target in document.relations("HAS_PARTICIPANT")
        if source in document.offsets and target in document.offsets
    ]
    # Only the first few sentences of each article were labelled.
    gold.labelled = [
        s for s in document.sentences.values() if any(starts_in(a, [s]) for a in gold.events)
    ]
    gold.checked = gold.labelled
    return Record(document.text, path.stem, date, mentions=sorted(gold.events), gold=gold)
