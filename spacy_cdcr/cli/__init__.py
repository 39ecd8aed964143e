"""The `cdcr` command. Each subcommand imports what it needs when it runs, so help is instant."""

import sys

import typer

from ..errors import CdcrError
from . import convert, evaluate, resolve, score, teach, train

app = typer.Typer(
    help="Find events in news text and link their mentions across documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    resolve.resolve,
    score.score,
    convert.convert,
    teach.parse,
    teach.teach,
    train.train,
    evaluate.evaluate,
):
    app.command()(command)


def main(args: list[str] | None = None) -> None:
    try:
        app(args, prog_name="cdcr")
    except (CdcrError, OSError) as error:
        print("cdcr: " + " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(1)
