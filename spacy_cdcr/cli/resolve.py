"""`cdcr resolve` and `cdcr explain`"""

from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Option

from ..errors import InputError
from ..formats.corrections import MentionKey, read_corrections
from ..formats.output import OutputFolder
from ..workers import RayWorkers, in_process
from . import options, results
from .job import Inputs, Job


def resolve(
    inputs: options.Inputs,
    output: options.Results,
    model: options.Model = None,
    lang: options.Lang = None,
    device: options.Device = "auto",
    threshold: options.Threshold = None,
    corrections: options.Corrections = None,
    add_detected: Annotated[
        bool, Option("--add-detected", help="Detect mentions beside those that records give.")
    ] = False,
    overwrite: options.Overwrite = False,
    column: options.Columns = None,
    encoding: options.Encoding = "utf-8",
    date_order: options.DateOrderOption = None,
    ray: Annotated[
        str | None,
        Option(
            metavar="[ADDRESS]", help="Spread the work over a Ray cluster, by default a local one."
        ),
    ] = None,
    pipeline: options.Pipeline = None,
    code: options.Code = None,
) -> None:
    """Find the events in a collection of articles."""
    found = Inputs.read(inputs, options.read_options(lang or "en", column, encoding, date_order))
    fixes = read_corrections(corrections or ())
    with ExitStack() as stack:
        folder = stack.enter_context(
            closing(OutputFolder(output, results.NAMES, overwrite=overwrite))
        )
        resolver = options.load_resolver(model, lang, device, threshold, code, pipeline)
        resolver.annotator.add_detected = add_detected
        workers = None
        if ray:
            workers = stack.enter_context(
                closing(RayWorkers(ray, gpu=resolver.device.type == "cuda"))
            )

        from ..formats.docbins import write_docs
        from ..resolution.resolver import marked_docs

        job = Job(resolver, folder.work, workers or in_process)
        job.read(found)
        with tqdm(desc="Linking", total=2, unit="step", disable=None) as bar:
            scored = resolver.score_articles(job.articles, fixes, workers)
            bar.update()
            events = resolver.cluster(scored)
            bar.update()
        del scored
        used = {"model": model, "lang": lang, "threshold": threshold}
        with folder.writing({**used, "corrections": [fix.cells() for fix in fixes]}) as staged:
            results.write_results(staged, events, len(job.articles))
            write_docs(staged / "docs.spacy", marked_docs(job.docs(), events))
    results.print_summary(events, len(job.articles), output)


def explain(
    inputs: Annotated[
        list[Path], Argument(help="A folder of results, or the files that it came from.")
    ],
    one: Annotated[str, Argument(help="A mention as DOC_ID:START, from mentions.csv.")],
    other: Annotated[str, Argument(help="Another mention.")],
    every: Annotated[
        bool, Option("--all", help="List every feature, not only the weightiest.")
    ] = False,
    model: options.Model = None,
    lang: options.Lang = None,
    device: options.Device = "auto",
    threshold: options.Threshold = None,
    corrections: options.Corrections = None,
    column: options.Columns = None,
    encoding: options.Encoding = "utf-8",
    date_order: options.DateOrderOption = None,
    code: options.Code = None,
) -> None:
    """Say why two mentions are, or are not, one event."""
    keys = _key(one), _key(other)
    found = Inputs.read(inputs, options.read_options(lang or "en", column, encoding, date_order))
    used = OutputFolder.settings(inputs[0])
    resolver = options.load_resolver(
        model or used.get("model"),
        lang or used.get("lang"),
        device,
        used.get("threshold") if threshold is None else threshold,
        code,
    )

    from ..formats.docbins import to_doc
    from ..resolution.resolver import Docs

    docs: Docs = chain(found.docbins, (to_doc(record, resolver.nlp) for record in found.records))
    scored = resolver.score_pairs(docs, corrections=corrections or used.get("corrections", ()))
    print(resolver.explain(scored, *keys).text(None if every else 12))


def _key(mention: str) -> MentionKey:
    name, _, start = mention.rpartition(":")
    if not name or not start.isdecimal():
        raise InputError(f"'{mention}' is no mention. Write its doc_id, a colon and its start.")
    return name, int(start)
