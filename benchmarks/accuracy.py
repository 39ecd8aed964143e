"""How the test scores hold when the collection, its dates or the threshold change.

python benchmarks/accuracy.py [MODEL]
"""

import random
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs

from spacy_cdcr import Resolver
from spacy_cdcr.evaluation.metrics import coreference_scores
from spacy_cdcr.evaluation.runs import clustering, gold_clustering, read_articles
from spacy_cdcr.formats.docbins import to_doc
from spacy_cdcr.formats.gvc import read_gvc
from spacy_cdcr.formats.inputs import read_records
from spacy_cdcr.store.collection import Store

CACHE = Path("corpus/annotated")
resolver = Resolver.load(sys.argv[1] if sys.argv[1:] else "en")


def resolve(articles):
    return resolver.cluster(resolver.score_articles(articles))


def show(name, condition, records, found):
    gold = gold_clustering(records)
    scores = coreference_scores(gold, {key: found[key] for key in gold})
    lea = "  ".join(f"{x.upper()} {100 * scores['lea'][x]:.1f}" for x in "prf")
    print(f"{name:8}{condition:28}CoNLL {100 * scores['conll']:.1f}  LEA {lea}", flush=True)


def in_ten_batches(records):
    with (
        TemporaryDirectory() as folder,
        Store(Path(folder, "store.db"), sys.argv[1] if sys.argv[1:] else None) as store,
    ):
        numbered = [replace(record, id=str(at)) for at, record in enumerate(records)]
        random.Random(0).shuffle(numbered)
        for batch in range(10):
            store.add(to_doc(record, resolver.nlp) for record in numbered[batch::10])
        return clustering(store.events())


def main():
    tests = {name: read_records([Path(f"corpus/{name}/test.jsonl")]) for name in ("ecbplus", "gvc")}
    articles = {name: read_articles(records, resolver, CACHE) for name, records in tests.items()}
    for name, records in tests.items():
        scored = resolver.score_articles(articles[name])
        for threshold in (resolver.threshold, 0.2, 0.5, 0.7):
            show(
                name,
                f"threshold {threshold}",
                records,
                clustering(resolver.cluster(scored, threshold=threshold)),
            )
        alone = {}
        for story in {record.gold.subtopic for record in records}:
            alone |= clustering(
                resolve([a for a, r in zip(articles[name], records) if r.gold.subtopic == story])
            )
        show(name, "each story alone", records, alone)
        show(name, "added in ten batches", records, in_ten_batches(records))
    undated = [replace(record, date=None) for record in tests["gvc"]]
    show(
        "gvc",
        "without dates",
        undated,
        clustering(resolve(read_articles(undated, resolver, CACHE))),
    )
    whole = read_gvc(inputs.DATA / "gvc", catch_all=True)["test"]
    show("gvc", "with cluster 0", whole, clustering(resolve(read_articles(whole, resolver, CACHE))))

    raw, tested = inputs.everything(), {r.text for records in tests.values() for r in records}
    others = [a for a in read_articles(raw, resolver, inputs.WORK) if a.text not in tested]
    mixed = [
        replace(a, id=str(at))
        for at, a in enumerate([*articles["ecbplus"], *articles["gvc"], *others])
    ]
    found, base = clustering(resolve(mixed)), 0
    for name, records in tests.items():
        show(
            name,
            "among all other articles",
            records,
            {(at - base, span): e for (at, span), e in found.items()},
        )
        base += len(records)


if __name__ == "__main__":
    main()
