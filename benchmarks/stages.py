"""The measurements. Each gives its figures by name, in seconds unless the name says otherwise."""

import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
import numpy as np
import psutil
import spacy
import torch

from spacy_cdcr import Resolver, Store
from spacy_cdcr.formats.docbins import to_doc
from spacy_cdcr.formats.inputs import read_records
from spacy_cdcr.formats.jsonl import write_jsonl
from spacy_cdcr.pipeline.shards import annotated_shards
from spacy_cdcr.resolution.pairs import distinct_pairs, pair_keys

DEVICE = os.environ.get("CDCR_DEVICE", "auto")
COPIES = int(os.environ.get("CDCR_COPIES", 8))


def timed(function, *args):
    started = time.perf_counter()
    result = function(*args)
    return time.perf_counter() - started, result


def our_pipeline():
    nlp = spacy.blank("en")
    nlp.add_pipe("cdcr", config={"device": DEVICE})
    return nlp


def words_a_second(nlp, texts) -> float:
    seconds, words = timed(lambda: sum(map(len, nlp.pipe(texts, batch_size=200))))
    return words / seconds


def baseline_seconds(records) -> float:
    """What en_core_web_sm would take for these texts, scaled from every tenth."""
    small, sample = spacy.load("en_core_web_sm"), [record.text for record in records[::10]]
    seconds, _ = timed(lambda: sum(1 for _ in small.pipe(sample, batch_size=20)))
    return seconds * sum(len(record.text) for record in records) / sum(map(len, sample))


def pipe() -> dict:
    """The median of three alternating runs, after a warm-up on other articles."""
    pipelines = {"cdcr": our_pipeline(), "sm": spacy.load("en_core_web_sm")}
    texts, runs = [record.text for record in inputs.news()], []
    for part in range(4):
        runs.append({name: words_a_second(nlp, texts[part::4]) for name, nlp in pipelines.items()})
    found = {
        f"{name}_words_a_second": np.median([run[name] for run in runs[1:]]) for name in pipelines
    }
    singly = {
        name: timed(lambda nlp=nlp: [nlp(text) for text in texts[:30]])[0]
        for name, nlp in pipelines.items()
    }
    ratio = np.median([run["cdcr"] / run["sm"] for run in runs[1:]])
    return found | {"times_sm": ratio, "times_sm_one_by_one": singly["sm"] / singly["cdcr"]}


def start_up() -> dict:
    def best(*args: str) -> float:
        return min(timed(subprocess.check_output, [sys.executable, *args])[0] for _ in range(2))

    script = (
        "import spacy, time; t = time.time(); import spacy_cdcr.factories; print(time.time() - t)"
    )
    with TemporaryDirectory() as folder:
        write_jsonl(Path(folder, "ten.jsonl"), inputs.news()[:10])
        ten = best(
            "-m",
            "spacy_cdcr",
            "resolve",
            f"{folder}/ten.jsonl",
            "-o",
            f"{folder}/out",
            "--overwrite",
        )
    imports = best("-c", "import spacy, spacy_transformers")
    return {
        "added_to_an_unrelated_app": float(subprocess.check_output([sys.executable, "-c", script])),
        "help": best("-m", "spacy_cdcr", "--help"),
        "ten_articles": ten,
        "ten_articles_over_imports": ten - imports,
    }


def cross_encoder() -> dict:
    """ECB+ test with gold mentions, against 5,575 sentence pairs in both orders (Ahmed et al.)."""
    from transformers import AutoModel, AutoTokenizer

    resolver = Resolver.load("en", device=DEVICE)
    resolver.resolve(to_doc(record, resolver.nlp) for record in inputs.news()[:10])
    records = read_records([Path("corpus/ecbplus/test.jsonl")])
    ours, events = timed(resolver.resolve, (to_doc(record, resolver.nlp) for record in records))
    sentences, pick = (
        [m.sentence for event in events for m in event.mentions],
        random.Random(0).choice,
    )
    name = "FacebookAI/roberta-base"
    tokenizer, model = (
        AutoTokenizer.from_pretrained(name),
        AutoModel.from_pretrained(name).to(resolver.device),
    )
    pairs = sorted(
        ((pick(sentences), pick(sentences)) for _ in range(2 * 5575)),
        key=lambda p: len(tokenizer.encode(*p)),
    )
    sampled = [pairs[at : at + 16] for at in range(16 * 25, len(pairs), 16 * 50)]
    batches = [
        tokenizer(*map(list, zip(*batch)), padding=True, return_tensors="pt") for batch in sampled
    ]
    with torch.no_grad():
        theirs, _ = timed(
            lambda: [model(**batch.to(resolver.device))[0].cpu() for batch in batches]
        )
    theirs *= len(pairs) / sum(map(len, sampled))
    return {"cdcr": ours, "cross_encoder": theirs, "times_faster": theirs / ours}


def _command(*args) -> tuple[float, str]:
    """The seconds that `cdcr resolve` takes, and its mentions.csv."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "spacy_cdcr", "resolve", "--device", DEVICE, "-o", folder]
        seconds, _ = timed(subprocess.check_output, [*command, *args])
        return seconds, Path(folder, "mentions.csv").read_text("utf-8")


def command_line() -> dict:
    source = inputs.DATA / "news/wikinews_2020.csv"
    (seconds, _), baseline = _command(source), baseline_seconds(read_records([source]))
    return {"cdcr": seconds, "sm": baseline, "share_of_sm": seconds / baseline}


def command_line_100k() -> dict:
    """From DocBins to all four files."""
    seconds, _ = _command(*shards(Resolver.load("en", device=DEVICE), 1))
    baseline = baseline_seconds(inputs.everything())
    return {"cdcr": seconds, "sm": baseline, "share_of_sm": seconds / baseline}


def ray_100k() -> dict:
    paths = shards(Resolver.load("en", device=DEVICE), 1)
    (alone, expected), (spread, found) = _command(*paths), _command(*paths, "--ray")
    return {"cdcr": spread, "times_without_ray": spread / alone, "same_events": found == expected}


def shards(resolver: Resolver, copies: int) -> list[Path]:
    records = inputs.everything()
    versions = (inputs.varied(records, number) if number else records for number in range(copies))
    return [
        p
        for own in versions
        for p in annotated_shards(own, resolver.annotator, resolver.nlp, inputs.WORK)
    ]


def prepare() -> dict:
    """Annotates the inputs of the large runs, so that those time resolving alone."""
    return {"shards": len(shards(Resolver.load("en", device=DEVICE), COPIES))}


def _resolve(copies: int) -> dict:
    resolver = Resolver.load("en", device=DEVICE)
    scoring, scored = timed(resolver.score_pairs, shards(resolver, copies))
    clustering, events = timed(resolver.cluster, scored)
    found = {"mentions": sum(len(event.mentions) for event in events), "pairs": len(scored)}
    found["events"] = len(events)
    del scored, events
    baseline = copies * baseline_seconds(inputs.everything())
    total = scoring + clustering
    return found | {
        "cdcr": total,
        "of_it_clustering": clustering,
        "sm": baseline,
        "share_of_sm": total / baseline,
    }


def resolve_100k() -> dict:
    return _resolve(1)


def resolve_1m() -> dict:
    return _resolve(COPIES)


def neighbours() -> dict:
    """What the index loses: of the pairs in a sample of mentions' exact neighbours, and of those
    that the scorer would link."""
    resolver = Resolver.load("en", device=DEVICE)
    scored = resolver.score_pairs(shards(resolver, 1)).scored
    table, candidates = scored.table, resolver.system.candidates
    points = torch.cat(
        [candidates.points(table, block) for block in torch.arange(len(table)).split(8192)]
    )
    sample = torch.arange(0, len(table), 100)
    nearest = (points[sample] @ points.T).topk(candidates.k + 1).indices.cpu().numpy()
    exact = distinct_pairs(sample.numpy().repeat(candidates.k + 1), nearest.ravel())
    found, linked = (
        np.isin(pair_keys(*exact.T), pair_keys(*scored.pairs.T)),
        scored.score_more(exact) >= resolver.threshold,
    )
    return {"recall_of_neighbours": found.mean(), "recall_of_links": found[linked].mean()}


def _growth(records: list) -> dict:
    """Resolving a quarter of the records and then all, annotation aside."""
    resolver = Resolver.load("en", device=DEVICE)
    docs = list(resolver.annotator.pipe(to_doc(record, resolver.nlp) for record in records))
    alone = resolver.resolve(docs[0])
    quarter, (whole, events) = (
        timed(resolver.resolve, docs[: len(docs) // 4])[0],
        timed(resolver.resolve, docs),
    )
    return {
        "cdcr": whole,
        "times_a_quarter": whole / quarter,
        "events": len(events),
        "events_of_one_document": len(alone),
    }


def wire_copies() -> dict:
    """Each copy has a line of its own, so none is collapsed as exact."""
    [story] = read_records([Path("examples/articles.jsonl")])[:1]
    return _growth(
        [replace(story, id=str(n), text=f"{story.text}\nPage {n}.") for n in range(2000)]
    )


def large_event() -> dict:
    return _growth(inputs.quake_bulletins(20_000))


def store() -> dict:
    resolver = Resolver.load("en", device=DEVICE)
    paths, new = shards(resolver, 1), inputs.varied(inputs.everything(), 99)[::89]
    with TemporaryDirectory() as folder, Store(Path(folder, "store.db"), device=DEVICE) as opened:
        filling, _ = timed(opened.add, paths)
        opened.lookup(inputs.news()[0].text)
        adding, _ = timed(opened.add, (to_doc(record, resolver.nlp) for record in new[:20]))
        size = Path(folder, "store.db").stat().st_size
    again, _ = timed(resolver.resolve, paths)
    return {
        "filling": filling,
        "store_gb": size / 2**30,
        "adding_20": adding,
        "resolving_again": again,
        "share": adding / again,
    }


def flat_memory() -> dict:
    nlp, sizes = our_pipeline(), []
    texts = [record.text[:160] for record in inputs.everything()][:1000]
    for number in range(10):
        with nlp.memory_zone():
            sum(1 for _ in nlp.pipe(f"{text} {number}x{at}" for at, text in enumerate(texts)))
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    return {"mb_after_2000": sizes[1], "mb_after_6000": sizes[5], "mb_after_10000": sizes[-1]}
