"""`cdcr train` and `cdcr tune`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError
from . import corpora, options

ConfigFile = Annotated[Path, Argument(help="A resolver config, such as configs/resolver.cfg.")]


def train(
    config: ConfigFile,
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    train: corpora.Train = None,
    dev: corpora.Dev = None,
    model: Annotated[str | None, Option(help="The model whose tagger and linker are kept.")] = None,
    credit: options.Credits = None,
    changes: corpora.Changes = None,
    lang: options.Lang = None,
    pipeline: options.Pipeline = None,
    cache: options.Cache = None,
    device: options.Device = "auto",
    code: options.Code = None,
) -> None:
    """Train a resolver on records with gold events, and save a complete model."""
    from ..devices import choose_device
    from ..pipeline.component import load_annotator
    from ..resolution.system import System
    from ..training.fitting import train_system

    if not train:
        raise InputError("Name a corpus with --train.")
    options.import_code(code)
    system, annotator = (
        System(corpora.read_config(config, changes)),
        load_annotator(model, lang, device),
    )
    splits = [
        corpora.annotate_corpora(names, annotator, system.config, cache, pipeline)
        for names in (train, dev)
    ]
    score = train_system(system, splits[0], splits[1], choose_device(device))
    annotator.bundle.with_resolver(system.to_files(), credit or []).save(output)
    on_dev = "" if score is None else f", dev CoNLL F1 {100 * score:.1f}"
    print(f"Wrote {output}: threshold {system.settings['threshold']}{on_dev}")


def tune(
    config: ConfigFile,
    output: Annotated[Path, Option("--output", "-o", help="The tuned config to write.")],
    train: corpora.Train = None,
    dev: corpora.Dev = None,
    seconds: Annotated[
        float, Option(help="The search's time budget, earlier runs included.")
    ] = 600,
    model: options.Model = None,
    changes: corpora.Changes = None,
    lang: options.Lang = None,
    pipeline: options.Pipeline = None,
    cache: options.Cache = None,
    device: options.Device = "auto",
    code: options.Code = None,
) -> None:
    """Select features and search hyperparameters. A stopped search resumes."""
    from ..devices import choose_device
    from ..pipeline.component import load_annotator
    from ..training.tuning import Tuner

    settings = corpora.read_config(config, changes)
    if not train or "tuning" not in settings:
        raise InputError("Tuning needs --train, and a config with a [tuning] section.")
    options.import_code(code)
    annotator = load_annotator(model, lang, device)
    splits = [
        corpora.annotate_corpora(names, annotator, settings, cache, pipeline)
        for names in (train, dev)
    ]
    output.parent.mkdir(parents=True, exist_ok=True)
    tuner = Tuner(
        settings, splits[0], choose_device(device), f"sqlite:///{output.with_suffix('.db')}"
    )
    tuner.tune(splits[1], seconds).to_disk(output)
    print(f"Wrote {output}")


def join(
    spans: Annotated[Path, Argument(help="A trained `cdcr_spans` pipeline.")],
    roles: Annotated[Path, Argument(help="A trained `cdcr_roles` pipeline on the same encoder.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    lang: Annotated[list[str], Option(help="A language that it reads. Repeat for several.")],
    credit: options.Credits = None,
) -> None:
    """Join a tagger and a linker into a model that `cdcr train` can give a resolver."""
    from ..training.heads import bundle_heads

    bundle_heads(spans, roles, lang).with_resolver({}, credit or []).save(output)
    print(f"Wrote {output}")
