"""`cdcr train`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError
from . import options


def train(
    config: Annotated[Path, Argument(help="A resolver config, such as configs/resolver.cfg.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    train: Annotated[list[Path], Option(help="A corpus to learn from. Repeat for several.")],
    dev: Annotated[
        list[Path], Option(help="A corpus to set the threshold on. Repeat for several.")
    ],
    model: Annotated[str | None, Option(help="The model whose tagger and linker are kept.")] = None,
    spans: Annotated[
        Path | None, Option(help="A trained `cdcr_spans` pipeline to use instead.")
    ] = None,
    roles: Annotated[
        Path | None, Option(help="A trained `cdcr_roles` pipeline to use instead.")
    ] = None,
    lang: Annotated[str, Option(help="The language of the corpora.")] = "en",
    credit: Annotated[
        list[str] | None, Option(help="Who labelled the data, for the model's metadata.")
    ] = None,
    seed: Annotated[int | None, Option(help="Replaces the config's seed.")] = None,
    cache: options.Cache = None,
    device: options.Device = "auto",
    code: options.Code = None,
) -> None:
    """Train a resolver on records with gold events, and save a complete model."""
    from spacy.util import load_config

    from ..bundle import Bundle
    from ..devices import choose_device
    from ..formats.inputs import ReadOptions, find_files, read_records
    from ..pipeline.component import EventAnnotator, default_model
    from ..training.corpus import annotate_corpus
    from ..training.fitting import train_system
    from ..training.heads import bundle_heads

    if bool(spans) != bool(roles):
        raise InputError("Give both --spans and --roles, or neither.")
    options.import_code(code)
    settings = load_config(
        config, {} if seed is None else {"training.seed": seed}, interpolate=True
    )
    records = [read_records(find_files([path])[0], ReadOptions(lang)) for path in (*train, *dev)]
    base = (
        bundle_heads(spans, roles, [lang])
        if spans and roles
        else Bundle.load(model or default_model(lang))
    )
    annotator = EventAnnotator(
        lang, model=base, device=device, add_detected=settings["training"]["add_detected"]
    )
    corpora = [annotate_corpus(own, annotator, cache) for own in records]
    system, score = train_system(
        settings, corpora[: len(train)], corpora[len(train) :], choose_device(device)
    )
    base.with_resolver(system.to_files(), credit or []).save(output)
    print(
        f"Wrote {output}: threshold {system.settings['threshold']}, dev CoNLL F1 {100 * score:.1f}"
    )
