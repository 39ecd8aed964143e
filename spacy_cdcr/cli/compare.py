"""`cdcr compare`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import corpora, options


def compare(
    configs: Annotated[list[Path], Argument(help="Resolver configs.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for tables and charts.")],
    test: Annotated[str, Option(help="The corpus to score on.")],
    leave_topic_out: Annotated[
        bool,
        Option(
            "--leave-topic-out",
            help="Score each topic with its other topics added to the training data.",
        ),
    ] = False,
    train: corpora.Train = None,
    dev: corpora.Dev = None,
    seconds: Annotated[
        float, Option(help="The budget of each search, for a config with [tuning].")
    ] = 60,
    model: options.Model = None,
    changes: corpora.Changes = None,
    lang: options.Lang = None,
    cache: options.Cache = None,
    device: options.Device = "auto",
    code: options.Code = None,
) -> None:
    """Train several systems, and score them and the lemma baselines within and across documents."""
    from collections import defaultdict

    from ..devices import choose_device
    from ..evaluation.analyses import write_analysis
    from ..evaluation.comparison import Predictions, held_out_parts
    from ..evaluation.probes import describe
    from ..pipeline.component import load_annotator
    from ..resolution.system import System
    from ..training.fitting import train_system
    from ..training.tuning import Tuner

    options.import_code(code)
    annotator, chosen = load_annotator(model, lang, device), choose_device(device)
    found: dict[str, Predictions] = defaultdict(Predictions)
    annotated = {}
    for path in configs:
        config = corpora.read_config(path, changes)
        if (dense := config["training"]["add_detected"]) not in annotated:
            annotated[dense] = [
                corpora.annotate_corpora(names, annotator, config, cache, None)
                for names in ([test], train, dev)
            ]
        [whole], trains, devs = annotated[dense]
        for rest, part in held_out_parts(whole, by_topic=leave_topic_out):
            data = [*trains, rest] if rest else trains
            system = System(
                Tuner(config, data, chosen).tune(devs, seconds)
                if "tuning" in config
                else config.copy()
            )
            train_system(system, data, devs, chosen)
            found[path.stem].add_system(system, part, chosen)
            if path == configs[-1]:
                found["same lemma"].add_lemmas(part, across=True)
                found["same document and lemma"].add_lemmas(part, across=False)
        kind, rows = describe(system, part, chosen)
        write_analysis(output / f"{path.stem}-{kind}.csv", kind, rows)
    write_analysis(
        output / "scores.csv",
        "scores",
        ({"system": name, **own.row()} for name, own in found.items()),
    )
    print((output / "scores.csv").read_text(encoding="utf-8"))
