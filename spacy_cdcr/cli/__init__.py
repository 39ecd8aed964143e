"""The `cdcr` command. Each subcommand imports what it needs when it runs, so help is instant."""

import atexit
import gc
import io
import re
import sys

import typer

from ..errors import CdcrError
from . import compare, convert, evaluate, resolve, score, store, teach, train

_EXTRAS = {"matplotlib": "research", "optuna": "research", "wn": "research", "ray": "ray"}

app = typer.Typer(
    help="Find events in news text and link their mentions across documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    resolve.resolve,
    resolve.explain,
    store.add,
    store.remove,
    store.lookup,
    store.export,
    score.score,
    convert.convert,
    teach.parse,
    teach.teach,
    teach.distil,
    train.join,
    train.tune,
    train.train,
    compare.compare,
    evaluate.evaluate,
):
    app.command()(command)


def _with_ray_address(args: list[str]) -> list[str]:
    """Typer has no option whose value may be left out."""
    return [
        "--ray=local"
        if arg == "--ray" and not re.fullmatch(r"auto|local|\S+:\d+", following)
        else arg
        for arg, following in zip(args, [*args[1:], ""])
    ]


def _skip_last_collection() -> None:
    # Optuna keeps the frame that imported it. Its trees must go before XGBoost's library does.
    if "optuna" not in sys.modules:
        gc.freeze()


def main(args: list[str] | None = None) -> None:
    if args is None:
        # Imports and collections make millions of lasting objects. Searching those for cycles,
        # as they come and at exit, would take a quarter of a short run.
        gc.set_threshold(1_000_000)
        atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label may hold letters that the console's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(_with_ray_address(sys.argv[1:] if args is None else args), prog_name="cdcr")
    except ModuleNotFoundError as error:
        if not (extra := _EXTRAS.get(error.name or "")):
            raise
        sys.exit(f"cdcr: this needs {error.name}. Run: pip install 'spacy-cdcr[{extra}]'")
    except (CdcrError, OSError) as error:
        print("cdcr: " + " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(1)
