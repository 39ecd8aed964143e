"""`cdcr evaluate`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import InputError
from ..formats.inputs import ReadOptions, find_files, read_records
from . import options


def evaluate(
    corpora: Annotated[
        list[Path] | None, Argument(help="Labelled records. Each is one collection.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A JSON file for all scores.")
    ] = None,
    times: Annotated[Path | None, Option(help="Time expressions with their gold values.")] = None,
    raw_text: Annotated[
        bool, Option(help="Also score detection, and linking among detected mentions.")
    ] = True,
    model: options.Model = None,
    lang: options.Lang = None,
    device: options.Device = "auto",
    threshold: options.Threshold = None,
    cache: options.Cache = None,
    code: options.Code = None,
) -> None:
    """Score a model on everything that the records have labels for."""
    from ..evaluation.annotation import time_scores
    from ..evaluation.runs import evaluate_records

    if not corpora and not times:
        raise InputError("Name a file of labelled records, or --times.")
    resolver = options.load_resolver(model, lang, device, threshold, code)
    reading, scores = ReadOptions(resolver.annotator.lang), {}
    for path in corpora or ():
        records = read_records(find_files([path])[0], reading)
        scores[str(path)] = evaluate_records(records, resolver, cache, raw_text=raw_text)
        if not scores[str(path)]:
            raise InputError(f"{path}: found no gold events or links to score against.")
    if times:
        scores[str(times)] = {"times": time_scores(times, reading.lang)}
    for name, own in scores.items():
        print(name, *(f"  {line}" for line in _lines(own)), sep="\n")
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")


def _lines(scores: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in scores.items():
        label = f"{prefix}{name.replace('_', ' ')}"
        if not isinstance(value, dict):
            yield f"{label:34}{value:.3f}" if isinstance(value, float) else f"{label:34}{value}"
        elif "conll" in value:
            yield f"{label:34}CoNLL {100 * value['conll']:.2f}  LEA {100 * value['lea']['f']:.2f}"
        elif "f" in value:
            yield f"{label:34}" + "  ".join(f"{x.upper()} {100 * value[x]:.2f}" for x in "prf")
        else:
            yield from _lines(value, f"{label}: ")
