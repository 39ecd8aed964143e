"""`cdcr resolve`"""

import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..formats.inputs import DOCBIN, find_files, kind_of, read_records
from ..formats.output import OutputFolder
from . import options

RESULTS = ("mentions.csv", "events.jsonl", "docs.spacy")


def resolve(
    inputs: Annotated[
        list[Path], Argument(help="JSON Lines, CSV, text or .spacy files, or folders.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the results.")],
    model: options.Model = None,
    lang: options.Lang = None,
    device: options.Device = "auto",
    threshold: options.Threshold = None,
    add_detected: Annotated[
        bool, Option("--add-detected", help="Detect mentions beside those that records give.")
    ] = False,
    overwrite: options.Overwrite = False,
    column: options.Columns = None,
    encoding: options.Encoding = "utf-8",
    date_order: options.DateOrderOption = None,
    pipeline: options.Pipeline = None,
    code: options.Code = None,
) -> None:
    """Find the events in a collection of articles."""
    started = time.perf_counter()
    files, skipped = find_files(inputs)
    reading = options.read_options(lang or "en", column, encoding, date_order)
    records = read_records([file for file in files if kind_of(file) != DOCBIN], reading)
    if skipped:
        print(
            f"Skipping {len(skipped):,} files of unknown kinds, such as {skipped[0]}.",
            file=sys.stderr,
        )
    folder = OutputFolder(output, RESULTS, overwrite=overwrite)
    resolver = options.load_resolver(model, lang, device, threshold, code, pipeline)
    resolver.annotator.add_detected = add_detected

    from ..formats import results
    from .job import Job

    job = Job(resolver, folder.work)
    job.add_docbins([file for file in files if kind_of(file) == DOCBIN])
    job.add_records(records)
    events = job.resolve()
    with folder.writing() as staged:
        results.write_mentions(staged / "mentions.csv", events)
        results.write_events(staged / "events.jsonl", events)
        job.write_docs(staged / "docs.spacy", events)
    total = sum(len(event.mentions) for event in events)
    shared = [event for event in events if len({m.doc_id for m in event.mentions}) > 1]
    print(
        f"{len(job.articles):,} documents, {total:,} mentions, "
        f"{len(events):,} events, {len(shared):,} of them in more than one document "
        f"({time.perf_counter() - started:.0f} s)."
    )
    for event in shared[:8]:
        print(f"{len({m.doc_id for m in event.mentions}):6,} documents  {event.label}")
    print(f"Wrote {', '.join(RESULTS)} to {output}.")
