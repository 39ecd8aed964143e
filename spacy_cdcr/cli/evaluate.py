"""`cdcr evaluate`"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..errors import InputError
from . import corpora, options

if TYPE_CHECKING:
    from ..evaluation.study import Study


def evaluate(
    tests: Annotated[
        list[str] | None, Argument(help="Labelled records. Each is one collection.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A folder for scores.json, CoNLL files, tables and charts."),
    ] = None,
    times: Annotated[Path | None, Option(help="Time expressions with their gold values.")] = None,
    raw_text: Annotated[
        bool, Option(help="Also score detection, and linking among detected mentions.")
    ] = True,
    analysis: Annotated[
        str | None, Option(help="Analyses to run instead, with commas between.")
    ] = None,
    train: corpora.Train = None,
    dev: corpora.Dev = None,
    subset: Annotated[
        list[str] | None, Option(help="Topics of the first corpus, as in guns=3,8,16.")
    ] = None,
    seeds: Annotated[int, Option(min=1, help="How many seeds an analysis trains with.")] = 5,
    model: options.Model = None,
    lang: options.Lang = None,
    device: options.Device = "auto",
    threshold: options.Threshold = None,
    pipeline: options.Pipeline = None,
    cache: options.Cache = None,
    code: options.Code = None,
) -> None:
    """Score a model on everything that the records have labels for, or analyse it."""
    from ..evaluation.annotation import time_scores
    from ..evaluation.runs import evaluate_records
    from ..evaluation.study import Study

    if not tests and (analysis or not times):
        raise InputError("Name a file of labelled records.")
    resolver = options.load_resolver(model, lang, device, threshold, code, pipeline)
    lang, names = (
        resolver.annotator.lang,
        [re.sub(r"[/\\]test\.jsonl$", "", x) for x in tests or ()],
    )
    records, trains, devs = (
        {name: corpora.read_corpus(path, lang)[1] for name, path in zip(names, paths or ())}
        for paths in (tests, train, dev)
    )
    if analysis:
        subsets = {
            name: topics.split(",") for name, _, topics in (s.partition("=") for s in subset or ())
        }
        return _analyse(
            analysis.split(","),
            Study(resolver, records, trains, devs, subsets, seeds, cache),
            output,
        )
    scores = {}
    for name, own in records.items():
        conll = output and output / re.sub(r"\W+", "-", name).strip("-")
        scores[name] = evaluate_records(own, resolver, cache, raw_text=raw_text, conll=conll)
        if not scores[name]:
            raise InputError(f"{name}: found no gold events or links to score against.")
    if times:
        scores[str(times)] = {"times": time_scores(times, lang)}
    for name, found in scores.items():
        print(name, *(f"  {line}" for line in _lines(found)), sep="\n")
    if output:
        output.mkdir(parents=True, exist_ok=True)
        (output / "scores.json").write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")
    return None


def _analyse(names: list[str], study: "Study", output: Path | None) -> None:
    from ..evaluation.analyses import ANALYSES, write_analysis

    if not output or not set(names) <= set(ANALYSES):
        raise InputError(f"An analysis needs --output, and is one of: {', '.join(ANALYSES)}.")
    for name in names:
        write_analysis(output / f"{name}.csv", name, ANALYSES[name](study))
        print(f"Wrote {output / name}.csv")


def _lines(scores: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in scores.items():
        label = f"{prefix}{name.replace('_', ' ')}"
        if not isinstance(value, dict):
            yield f"{label:38}{value:.3f}" if isinstance(value, float) else f"{label:38}{value}"
        elif "conll" in value:
            yield f"{label:38}CoNLL {100 * value['conll']:.2f}  LEA {100 * value['lea']['f']:.2f}"
        elif "f" in value:
            yield f"{label:38}" + "  ".join(f"{x.upper()} {100 * value[x]:.2f}" for x in "prf")
        else:
            yield from _lines(value, f"{label}: ")
